import type { FastifyReply } from 'fastify';
import { waitForTurn } from '../time-slice.js';
import { byteCounter } from './byte-counter.js';
import { jsonText, parseJson, tooLarge } from './json-body.js';
import { receiveBody } from './receive-body.js';
import { SharedLimit } from './shared-limit.js';

const MEBIBYTE = 1024 * 1024;
/** Counted for each request, so that the share also limits how many can be left open. */
const BYTES_PER_REQUEST = 8192;
/** A larger body is parsed in a turn of its own, and validated in another, however many arrive at once. */
const MAX_BYTES_AT_ONCE = 16 * 1024;

/** Reads every body but a snapshot: JSON, plain or gzipped, whatever its Content-Type. */
export class BodyReader {
  private readonly inMemory = new SharedLimit({
    what: 'bytes of request bodies under way',
    total: 64 * MEBIBYTE,
    share: 16 * MEBIBYTE,
    assured: MEBIBYTE / 4,
    retryAfterSeconds: 2,
  });

  async read(reply: FastifyReply): Promise<unknown> {
    const count = byteCounter(reply, this.inMemory, reply.request.caller.id);
    count(BYTES_PER_REQUEST);
    const { maxBodyBytes = MEBIBYTE } = reply.request.routeOptions.config;
    const body = await receiveBody(reply.request, maxBodyBytes, count);
    const atOnce = jsonText(body, MAX_BYTES_AT_ONCE);
    if (atOnce !== undefined) return parseJson(atOnce);

    await waitForTurn();
    const text = jsonText(body, maxBodyBytes);
    if (text === undefined) throw tooLarge(maxBodyBytes);
    if (text.length > body.size) count(text.length - body.size);
    const value = parseJson(text);
    await waitForTurn();
    return value;
  }
}
