import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import type { Fragment } from './fragment.js';

export const STANDARD_INPUT = '-';

/** Reads JSON or YAML, gzipped or not. The content decides, since standard input has no file name. */
export async function* fileFragments(
  file: string,
  onBytes?: (count: number) => void,
): AsyncGenerator<Fragment> {
  const source = file === STANDARD_INPUT ? process.stdin : createReadStream(file);
  const [first, bytes] = await peek(counted(source, onBytes), (chunk) => chunk.length > 0);
  // A failure anywhere in the pipeline reaches the reader of its last stream.
  const plain = first?.[0] === 0x1f ? pipeline(bytes, createGunzip({ chunkSize: 2 ** 16 }), () => {}) : bytes;
  const [start, text] = await peek(decoded(plain), (chunk) => chunk.trim() !== '');
  if (/^\s*[{[]/.test(start ?? '')) yield* (await import('./json-fragments.js')).jsonFragments(text);
  else yield* (await import('./yaml-fragments.js')).yamlFragments(text);
}

async function* counted(
  source: AsyncIterable<Buffer>,
  onBytes?: (count: number) => void,
): AsyncGenerator<Buffer> {
  for await (const chunk of source) {
    onBytes?.(chunk.length);
    yield chunk;
  }
}

async function* decoded(bytes: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  for await (const chunk of bytes) yield decoder.decode(chunk, { stream: true });
  yield decoder.decode();
}

/** The first chunk that tells something, and the stream from its start. */
async function peek<Chunk>(
  chunks: AsyncGenerator<Chunk>,
  tells: (chunk: Chunk) => boolean,
): Promise<[Chunk | undefined, AsyncGenerator<Chunk>]> {
  const seen: Chunk[] = [];
  for (let next = await chunks.next(); !next.done; next = await chunks.next()) {
    seen.push(next.value);
    if (tells(next.value)) break;
  }
  async function* all(): AsyncGenerator<Chunk> {
    yield* seen;
    yield* chunks;
  }
  return [seen.at(-1), all()];
}
