import { describeFieldErrors, type FieldError, type Problem } from '#contracts/problem.js';

/** A request that the hub will not carry out, and why. */
export class HttpProblem extends Error {
  constructor(
    readonly status: number,
    detail: string,
    readonly extras: Pick<Problem, 'errors' | 'resend'> & { retryAfterSeconds?: number } = {},
  ) {
    super(detail);
  }

  static ofFields(errors: FieldError[], status = 400): HttpProblem {
    return new HttpProblem(status, describeFieldErrors(errors), { errors });
  }

  static unknownCluster(name: string): HttpProblem {
    return new HttpProblem(404, `no cluster named "${name}" is registered`);
  }
}
