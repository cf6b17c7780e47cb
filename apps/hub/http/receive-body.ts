import type { FastifyRequest } from 'fastify';
import { tooLarge, type RawBody } from './json-body.js';
import { HttpProblem } from './problem.js';

/** Each chunk costs some memory besides its bytes, and a client can send them one byte long. */
const MAX_LOOSE_CHUNKS = 64;

/** Gathers a body as it was sent. `count` is told of each chunk, and throws to refuse it. */
export function receiveBody(
  { headers, raw }: FastifyRequest,
  maxBytes: number,
  count: (bytes: number) => void,
): Promise<RawBody> {
  return new Promise((resolve, reject) => {
    const encoding = headers['content-encoding']?.toLowerCase() ?? 'identity';
    if (Number(headers['content-length']) > maxBytes) throw tooLarge(maxBytes);
    if (encoding !== 'identity' && encoding !== 'gzip') {
      throw new HttpProblem(415, 'Content-Encoding must be gzip, or absent');
    }
    // The client may have gone while its token was looked up, and then no event would come.
    if (raw.destroyed) throw new HttpProblem(400, 'the request was aborted');

    const parts: Buffer[] = [];
    const chunks: Buffer[] = [];
    let size = 0;
    function fail(error: Error): void {
      raw.off('data', add);
      parts.length = chunks.length = 0;
      reject(error);
    }
    function add(chunk: Buffer): void {
      try {
        if ((size += chunk.length) > maxBytes) throw tooLarge(maxBytes);
        count(chunk.length);
      } catch (error) {
        return fail(error as Error);
      }
      if (chunks.push(chunk) === MAX_LOOSE_CHUNKS) parts.push(Buffer.concat(chunks.splice(0)));
    }
    // Events rather than an async iterator, whose set-up would be a tenth of a small request's time.
    raw.on('data', add);
    raw.on('error', ({ message }) => fail(new HttpProblem(400, `cannot read the body: ${message}`)));
    raw.on('end', () => {
      resolve({ parts: [...parts.splice(0), ...chunks.splice(0)], size, isGzip: encoding === 'gzip' });
    });
  });
}
