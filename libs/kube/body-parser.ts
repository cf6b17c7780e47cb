import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { KubeError } from './kube-error.js';

/** Well above the largest object that etcd stores. */
const MAX_FRAME_BYTES = 16 * 2 ** 20;

/** Reads a body as it arrives. `end` throws if it was not whole. */
export interface BodyParser<Result> {
  write(chunk: Buffer): void;
  end(): Result;
}

export function wholeBody<Result>(parse: (body: Buffer) => Result): BodyParser<Result> {
  const chunks: Buffer[] = [];
  return { write: (chunk) => chunks.push(chunk), end: () => parse(Buffer.concat(chunks)) };
}

/** Cuts a stream into frames. `takeFrame` gives the length of the one it took, or 0 to wait for more. */
export function framed(takeFrame: (received: Buffer) => number): BodyParser<void> {
  let rest: Buffer = Buffer.alloc(0);
  return {
    write(chunk) {
      rest = rest.length > 0 ? Buffer.concat([rest, chunk]) : chunk;
      for (let length; rest.length > 0 && (length = takeFrame(rest));) rest = rest.subarray(length);
      if (rest.length > MAX_FRAME_BYTES) throw new Error(`an object of more than ${MAX_FRAME_BYTES} bytes`);
    },
    end() {
      if (rest.length > 0) throw new Error('it ends inside an object');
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
