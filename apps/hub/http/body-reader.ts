import type { Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type { FastifyRequest } from 'fastify';
import { checkJsonShape } from './json-shape.js';
import { HttpProblem } from './problem.js';

const MAX_OTHER_BYTES = 1024 * 1024;
const utf8 = new TextDecoder();

/** Reads every body as JSON, plain or gzipped, within a limit for each and a limit for all at once. */
export class BodyReader {
  private heldBytes = 0;

  constructor(private readonly maxSnapshotBytes: number) {}

  async read(request: FastifyRequest, payload: Readable): Promise<unknown> {
    const limit =
      request.routeOptions.config.permission === 'report' ? this.maxSnapshotBytes : MAX_OTHER_BYTES;
    const tooLarge = (): HttpProblem =>
      new HttpProblem(413, `the body is larger than ${limit} bytes, counted after gunzip`);
    if (Number(request.headers['content-length']) > limit) throw tooLarge();

    // The client may have gone while its token was looked up, and then no event would come.
    if (payload.destroyed) throw new HttpProblem(400, 'the request was aborted');

    const chunks: Buffer[] = [];
    let size = 0;
    const source = decoded(request.headers['content-encoding'], payload);
    try {
      // Events rather than an async iterator, whose set-up would be a tenth of a small request's time.
      await new Promise((resolve, reject) => {
        source.on('end', resolve).on('error', reject);
        source.on('data', (chunk: Buffer) => {
          size += chunk.length;
          this.heldBytes += chunk.length;
          chunks.push(chunk);
          if (size > limit) reject(tooLarge());
          if (size > MAX_OTHER_BYTES && this.heldBytes > 2 * this.maxSnapshotBytes) {
            reject(
              new HttpProblem(503, 'too many large bodies are being read at once', { retryAfterSeconds: 2 }),
            );
          }
        });
      });
    } catch (error) {
      throw error instanceof HttpProblem
        ? error
        : new HttpProblem(400, `cannot read the body: ${(error as Error).message}`);
    } finally {
      this.heldBytes -= size;
      source.removeAllListeners('data');
      if (source !== payload) {
        payload.unpipe();
        source.destroy();
      }
    }
    return size === 0 ? undefined : parse(Buffer.concat(chunks.splice(0)));
  }
}

function decoded(encoding = 'identity', payload: Readable): Readable {
  if (encoding.toLowerCase() === 'identity') return payload;
  if (encoding.toLowerCase() !== 'gzip')
    throw new HttpProblem(415, 'Content-Encoding must be gzip, or absent');
  const gunzip = createGunzip();
  payload.on('error', (error) => gunzip.destroy(error));
  return payload.pipe(gunzip);
}

function parse(bytes: Buffer): unknown {
  checkJsonShape(bytes);
  try {
    return JSON.parse(utf8.decode(bytes));
  } catch (error) {
    const advice = 'send UTF-8 JSON, with "Content-Encoding: gzip" if it is gzipped';
    throw new HttpProblem(400, `the body is not valid JSON (${advice}): ${(error as Error).message}`);
  }
}
