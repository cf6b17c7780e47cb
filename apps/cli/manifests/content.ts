import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { peek } from './peek.js';

export const STANDARD_INPUT = '-';

const TAR_HEADER_LENGTH = 512;

/** What a file holds, once any gzip is undone. */
export interface Content {
  isTar: boolean;
  bytes: AsyncIterable<Buffer>;
}

/** How the formats that are not read begin, in hexadecimal. */
const OTHER_FORMATS = {
  zip: '504b0304',
  xz: 'fd377a585a00',
  zstd: '28b52ffd',
  bzip2: '425a6839',
  '7z': '377abcaf',
};

export async function* fileBytes(file: string, onBytes?: (count: number) => void): AsyncGenerator<Buffer> {
  const source: AsyncIterable<Buffer> = file === STANDARD_INPUT ? process.stdin : createReadStream(file);
  for await (const chunk of source) {
    onBytes?.(chunk.length);
    yield chunk;
  }
}

/** The bytes decide, since standard input has no file name. */
export async function contentOf(stored: AsyncIterable<Buffer>): Promise<Content> {
  let [head, bytes] = await headOf(stored);
  if (head[0] === 0x1f) {
    // A failure anywhere in the pipeline reaches the reader of its last stream.
    [head, bytes] = await headOf(pipeline(bytes, createGunzip({ chunkSize: 2 ** 16 }), () => {}));
  }
  const start = head.toString('hex', 0, 8);
  const [format] = Object.entries(OTHER_FORMATS).find(([, magic]) => start.startsWith(magic)) ?? [];
  if (format) throw new Error(`is packed with ${format}, which is not read: unpack it first`);
  return { isTar: /^ustar(\0| {2}\0)/.test(head.toString('latin1', 257, 265)), bytes };
}

async function headOf(chunks: AsyncIterable<Buffer>): Promise<[Buffer, AsyncIterable<Buffer>]> {
  let length = 0;
  const [seen, all] = await peek(chunks, (chunk) => (length += chunk.length) >= TAR_HEADER_LENGTH);
  return [Buffer.concat(seen), all];
}
