import { STATUS_CODES } from 'node:http';
import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Problem } from '#contracts/problem.js';
import { InvalidInput } from '#domain/invalid-input.js';
import { StoreUnavailable } from '#store/errors.js';
import { Log } from '../log.js';
import { HttpProblem } from './problem.js';

function problemOf(error: unknown): HttpProblem | undefined {
  if (error instanceof HttpProblem) return error;
  if (error instanceof InvalidInput) {
    const { field, message } = error;
    return field ? HttpProblem.ofFields([{ field, message }]) : new HttpProblem(400, message);
  }
  if (error instanceof StoreUnavailable) {
    return new HttpProblem(503, 'the database is unavailable; try again shortly', { retryAfterSeconds: 2 });
  }
  // Nest's and Fastify's own, such as an unknown route or a malformed URL.
  const status =
    error instanceof HttpException ? error.getStatus() : (error as { statusCode?: number }).statusCode;
  return status && status < 500 ? new HttpProblem(status, (error as Error).message) : undefined;
}

/** Answers every failure as RFC 9457 problem+json. */
@Catch()
export class ProblemFilter implements ExceptionFilter {
  constructor(private readonly log: Log) {}

  catch(error: unknown, host: ArgumentsHost): void {
    this.send(error, host.switchToHttp().getResponse<FastifyReply>());
  }

  send(error: unknown, reply: FastifyReply): void {
    const known = problemOf(error);
    const { status, message, extras } = known ?? new HttpProblem(500, "internal error; see the hub's log");
    const { retryAfterSeconds, ...members } = extras;
    const { method, routeOptions, raw } = reply.request;

    const entry = { method, route: routeOptions.url, status };
    if (!known) this.log.logger.error({ ...entry, err: error }, 'request failed');
    else this.log.logger.debug({ ...entry, detail: message }, 'request refused');

    if (retryAfterSeconds) reply.header('retry-after', retryAfterSeconds);
    if (status === 401) reply.header('www-authenticate', 'Bearer');
    // Closing on a client that is still sending would reset the connection before it reads the answer.
    reply.removeHeader('connection');
    raw.resume();

    const title = STATUS_CODES[status] ?? 'Error';
    const problem: Problem = { type: 'about:blank', title, status, detail: message, ...members };
    // Argo CD shows this field, and not the detail.
    if (raw.url?.startsWith('/api/')) problem.message = message;
    void reply.status(status).type('application/problem+json').send(JSON.stringify(problem));
  }
}
