import type { FastifyReply } from 'fastify';
import { HttpProblem } from './problem.js';
import { onRequestEnd } from './request-end.js';
import type { SharedLimit } from './shared-limit.js';

/** Counts a request's bytes against its caller's share, until the request ends. */
export function byteCounter(
  reply: FastifyReply,
  limit: SharedLimit,
  caller: string,
): (bytes: number) => void {
  let counted = 0;
  let hasEnded = false;
  onRequestEnd(reply, () => {
    hasEnded = true;
    limit.release(caller, counted);
  });
  return (bytes) => {
    if (hasEnded) throw new HttpProblem(400, 'the request was aborted');
    limit.take(caller, bytes);
    counted += bytes;
  };
}
