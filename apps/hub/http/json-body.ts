import { gunzipSync } from 'node:zlib';
import { checkJsonShape } from './json-shape.js';
import { HttpProblem } from './problem.js';

const utf8 = new TextDecoder();

/** A request's body as it was sent. */
export interface RawBody {
  parts: Uint8Array[];
  size: number;
  isGzip: boolean;
}

export function tooLarge(maxBytes: number): HttpProblem {
  return new HttpProblem(413, `the body is larger than ${maxBytes} bytes, counted after gunzip`);
}

/** The body after gunzip, or undefined if that is larger than `maxBytes`. */
export function plainBytes({ parts, size, isGzip }: RawBody, maxBytes: number): Buffer | undefined {
  if (size > maxBytes) return undefined;
  const bytes = Buffer.concat(parts);
  if (!isGzip || size === 0) return bytes;
  try {
    return gunzipSync(bytes, { maxOutputLength: maxBytes });
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'ERR_BUFFER_TOO_LARGE') return undefined;
    throw new HttpProblem(400, `cannot read the body: ${message}`);
  }
}

/** Undefined for an empty body. */
export function parseJson(bytes: Buffer): unknown {
  if (bytes.length === 0) return undefined;
  checkJsonShape(bytes);
  try {
    return JSON.parse(utf8.decode(bytes));
  } catch (error) {
    const advice = 'send UTF-8 JSON, with "Content-Encoding: gzip" if it is gzipped';
    throw new HttpProblem(400, `the body is not valid JSON (${advice}): ${(error as Error).message}`);
  }
}
