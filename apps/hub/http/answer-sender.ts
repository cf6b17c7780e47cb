import { createHash } from 'node:crypto';
import { Readable } from 'node:stream';
import type { FastifyReply } from 'fastify';
import { withinNamespaces } from '#domain/access/namespace-rows.js';
import { JSON_TYPE, JsonAnswer, LongAnswer } from './answers.js';
import { byteCounter } from './byte-counter.js';
import { SharedLimit } from './shared-limit.js';
import { unknownParameterWarnings, warningHeader } from './unknown-parameters.js';

const MEBIBYTE = 1024 * 1024;
/** A shorter answer goes straight into the kernel's buffer, whether or not it is read. */
const COUNTED_FROM_BYTES = 64 * 1024;
/** The server closes a connection that has taken nothing of such an answer for this long. */
const MAX_STALL_MS = 30_000;

/**
 * Sends what handlers return, with warnings and ETags and without the pods of namespaces that are not the caller's. It
 * limits the answers that wait in memory.
 */
export class AnswerSender {
  private readonly unread = new SharedLimit({
    what: 'bytes of answers that have not been read yet',
    total: 256 * MEBIBYTE,
    share: 128 * MEBIBYTE,
    assured: 4 * MEBIBYTE,
    retryAfterSeconds: 2,
  });

  /** It does not return the reply, which is a thenable that Nest would take time to await. */
  send(reply: FastifyReply, result: unknown): void | Promise<void> {
    const warnings = unknownParameterWarnings(reply.request);
    if (warnings.length > 0) reply.header('warning', warnings.map(warningHeader));
    if (result === undefined) return void reply.send();
    if (result instanceof LongAnswer) return this.sendLong(reply, result, warnings);

    let answer = result instanceof JsonAnswer ? result : new JsonAnswer(JSON.stringify(result));
    // A route that needs no token has no view of the fleet.
    const namespaces = reply.request.fleet?.namespaces;
    if (namespaces) answer = answer.within(namespaces);
    if (warnings.length > 0 && reply.request.routeOptions.config.hasWarnings) {
      answer = withWarnings(answer, warnings);
    }
    this.sendJson(reply, answer);
  }

  private sendJson(reply: FastifyReply, { json, etag, status }: JsonAnswer): void {
    if (etag && isCached(reply, etag)) return sendNotModified(reply, etag);
    if (json.length >= COUNTED_FROM_BYTES) {
      try {
        this.counterFor(reply)(json.length);
      } catch (refusal) {
        if (reply.request.method === 'GET') throw refusal;
        // The handler may have stored something, so a refusal would be untrue. A lost connection is not.
        reply.raw.destroy();
        return void reply.hijack();
      }
      reply.raw.setTimeout(MAX_STALL_MS);
    }
    if (etag) tag(reply, etag);
    if (status) reply.status(status);
    void reply.type(JSON_TYPE).send(json);
  }

  private async sendLong(reply: FastifyReply, answer: LongAnswer, warnings: string[]): Promise<void> {
    const count = this.counterFor(reply);
    const hash = reply.request.method === 'POST' ? undefined : createHash('sha1');
    const chunks: Buffer[] = [];
    let size = 0;
    const { namespaces } = reply.request.fleet;
    for await (const text of answer.chunks(
      warnings,
      namespaces && ((json) => withinNamespaces(json, namespaces)),
    )) {
      const chunk = Buffer.from(text);
      count(chunk.length);
      size += chunk.length;
      hash?.update(chunk);
      chunks.push(chunk);
    }
    if (hash) {
      const etag = `"${hash.digest('base64url')}"`;
      if (isCached(reply, etag)) return sendNotModified(reply, etag);
      tag(reply, etag);
    }
    if (size >= COUNTED_FROM_BYTES) reply.raw.setTimeout(MAX_STALL_MS);
    reply.type(answer.contentType).header('content-length', size);
    void reply.send(chunks.length === 1 ? chunks[0] : Readable.from(chunks));
  }

  private counterFor(reply: FastifyReply): (bytes: number) => void {
    return byteCounter(reply, this.unread, reply.request.caller.id);
  }
}

function withWarnings({ json, etag, status }: JsonAnswer, added: string[]): JsonAnswer {
  const { warnings = [], ...fields } = JSON.parse(json) as { warnings?: string[] };
  return new JsonAnswer(JSON.stringify({ ...fields, warnings: [...added, ...warnings] }), etag, status);
}

function isCached({ request: { method, headers } }: FastifyReply, etag: string): boolean {
  const cached = headers['if-none-match'];
  return cached !== undefined && method !== 'PUT' && (cached === '*' || cached.includes(etag));
}

function tag(reply: FastifyReply, etag: string): FastifyReply {
  return reply.header('etag', etag).header('cache-control', 'no-cache');
}

function sendNotModified(reply: FastifyReply, etag: string): void {
  void tag(reply, etag).status(304).send();
}
