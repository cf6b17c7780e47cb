import { posix } from 'node:path';
import { pipeline, type Writable } from 'node:stream';
import { extract, type Header } from 'tar-stream';
import { type Content, contentOf } from '../manifests/content.js';
import type { DumpBudget, DumpFile } from './dump-file.js';
import { isReadable } from './file-names.js';

const BLOCK = 512;
const CUT_SHORT = 'the tar archive is cut short';

/** The files of a tar archive as they stream by. Nothing is written to disk. */
export async function* archiveFiles(
  tar: AsyncIterable<Buffer>,
  budget: DumpBudget,
): AsyncGenerator<DumpFile> {
  let length = 0;
  let endOfEntries = 0;
  async function* measured(): AsyncGenerator<Buffer> {
    for await (const chunk of budget.counted(tar)) {
      length += chunk.length;
      yield chunk;
    }
  }
  const entries = extract();
  // A failure anywhere in the pipeline reaches the reader of its last stream.
  pipeline(measured(), entries as unknown as Writable, () => {});

  try {
    for await (const entry of entries) {
      budget.countFile();
      const { header } = entry;
      endOfEntries = entry.offset + BLOCK + Math.ceil(header.size / BLOCK) * BLOCK;
      const chunks = chunksOf(entry as AsyncIterable<Buffer>);
      if (header.type !== 'directory') yield fileOf(header, chunks, budget);
      while (!(await chunks.next()).done);
    }
  } catch (cause) {
    throw explained(cause);
  }
  // A cut between two entries shows only in that the closing blocks are missing.
  if (length < endOfEntries + BLOCK) throw new Error(CUT_SHORT);
}

/** A generator queues its callers, so the rest can be skipped while a reader that gave up still waits for a chunk. */
async function* chunksOf(entry: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  try {
    yield* entry;
  } catch (cause) {
    throw explained(cause);
  }
}

function explained(cause: unknown): unknown {
  const { message } = cause as Error;
  if (message === 'Unexpected end of data') return new Error(CUT_SHORT, { cause });
  return /^Invalid (tar )?header/.test(message) ? new Error('the tar archive is damaged', { cause }) : cause;
}

function fileOf(
  { name, type, linkname }: Header,
  chunks: AsyncGenerator<Buffer>,
  budget: DumpBudget,
): DumpFile {
  const path = posix.normalize(name);
  if (!isReadable(path)) return { path };
  if (type === 'symlink' || type === 'link') {
    const target = type === 'link' ? linkname : posix.join(posix.dirname(path), linkname);
    const isInside = !posix.isAbsolute(linkname) && !target.startsWith('../');
    if (isInside && isReadable(target)) return { path };
    return { path, open: () => Promise.reject(new Error(`is only a link, to ${linkname}`)) };
  }
  async function open(): Promise<Content> {
    // Without `return`, since closing an entry would close the archive.
    const { isTar, bytes } = await contentOf({
      [Symbol.asyncIterator]: () => ({ next: () => chunks.next() }),
    });
    return { isTar, bytes: path.endsWith('.gz') ? budget.counted(bytes) : bytes };
  }
  return { path, open };
}
