import type { Problem } from '#contracts/problem.js';

/** The hub answered, and refused. */
export class HubError extends Error {
  override readonly name = 'HubError';
  readonly status: number;

  constructor(
    readonly problem: Problem,
    /** From Retry-After, on 429 and 503. */
    readonly retryAfterSeconds?: number,
  ) {
    super(problem.detail);
    this.status = problem.status;
  }
}

/** No answer came. A write may or may not have been carried out. */
export class HubUnreachable extends Error {
  override readonly name = 'HubUnreachable';

  constructor(origin: string, cause: unknown) {
    let root = cause;
    while (root instanceof Error && root.cause) root = root.cause;
    const reason = root instanceof Error ? root.message || (root as { code?: string }).code : String(root);
    super(`cannot reach the hub at ${origin}: ${reason}`, { cause });
  }
}
