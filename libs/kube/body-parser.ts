import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { KubeError } from './kube-error.js';

/** Well above the largest object that etcd stores. */
const MAX_FRAME_BYTES = 16 * 2 ** 20;
const FIRST_BUFFER_BYTES = 64 * 1024;

/** Reads a body as it arrives. `end` throws if it was not whole. */
export interface BodyParser<Result> {
  write(chunk: Buffer): void;
  end(): Result;
}

export function wholeBody<Result>(parse: (body: Buffer) => Result): BodyParser<Result> {
  const chunks: Buffer[] = [];
  return { write: (chunk) => chunks.push(chunk), end: () => parse(Buffer.concat(chunks)) };
}

/**
 * Cuts a stream into frames. `takeFrame` gives the length of the one it took, or 0 to wait for more, and must
 * copy any bytes that it keeps.
 */
export function framed(takeFrame: (received: Buffer) => number): BodyParser<void> {
  let buffered = Buffer.alloc(0);
  let start = 0;
  let end = 0;
  return {
    write(chunk) {
      if (end + chunk.length > buffered.length) {
        const needed = end - start + chunk.length;
        const target =
          2 * needed > buffered.length ? Buffer.alloc(Math.max(2 * needed, FIRST_BUFFER_BYTES)) : buffered;
        end = buffered.copy(target, 0, start, end);
        start = 0;
        buffered = target;
      }
      buffered.set(chunk, end);
      end += chunk.length;
      for (let length; start < end && (length = takeFrame(buffered.subarray(start, end)));) start += length;
      if (end - start > MAX_FRAME_BYTES) throw new Error(`an object of more than ${MAX_FRAME_BYTES} bytes`);
    },
    end() {
      if (start < end) throw new Error('it ends inside an object');
    },
  };
}

/** The parser's faults are thrown as a KubeError that names `path`, the connection's as they are. */
export async function readBody<Result>(
  body: Readable,
  parser: BodyParser<Result>,
  path: string,
): Promise<Result> {
  const invalid = (error: unknown): KubeError =>
    error instanceof KubeError
      ? error
      : new KubeError('InvalidResponse', `the answer to ${path}: ${(error as Error).message}`);
  body.on('data', (chunk: Buffer) => {
    try {
      if (!body.destroyed) parser.write(chunk);
    } catch (error) {
      body.destroy(invalid(error));
    }
  });
  await finished(body);
  try {
    return parser.end();
  } catch (error) {
    throw invalid(error);
  }
}
