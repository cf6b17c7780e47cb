import { constants, gunzipSync } from 'node:zlib';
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

/** The body's text, once its shape has been checked. Undefined if it is larger than `maxBytes` after gunzip. */
export function jsonText(body: RawBody, maxBytes: number): string | undefined {
  const bytes = plainBytes(body, maxBytes);
  if (!bytes) return undefined;
  checkJsonShape(bytes);
  return utf8.decode(bytes);
}

function plainBytes({ parts, size, isGzip }: RawBody, maxBytes: number): Buffer | undefined {
  if (size > maxBytes) return undefined;
  const bytes = Buffer.concat(parts);
  if (!isGzip || size === 0) return bytes;
  // Gzip ends with the plain size. If that is true, the output is one buffer and need not be copied together.
  const statedSize = size >= 4 ? bytes.readUInt32LE(size - 4) : 0;
  const chunkSize = Math.max(constants.Z_DEFAULT_CHUNK, Math.min(statedSize, maxBytes) + 1);
  try {
    return gunzipSync(bytes, { maxOutputLength: maxBytes, chunkSize });
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === 'ERR_BUFFER_TOO_LARGE') return undefined;
    throw new HttpProblem(400, `cannot read the body: ${message}`);
  }
}

/** Undefined for an empty body. */
export function parseJson(text: string): unknown {
  if (text === '') return undefined;
  try {
    return JSON.parse(text);
  } catch (error) {
    const advice = 'send UTF-8 JSON, with "Content-Encoding: gzip" if it is gzipped';
    throw new HttpProblem(400, `the body is not valid JSON (${advice}): ${(error as Error).message}`);
  }
}
