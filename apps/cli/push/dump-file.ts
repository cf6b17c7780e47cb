import type { Content } from '../manifests/content.js';

/** A file in a folder or an archive. Finish with it before asking for the next. */
export interface DumpFile {
  /** Within the folder or archive, with forward slashes. */
  path: string;
  /** Absent for what holds nothing of its own, such as a link to another file of the dump. */
  open?: () => Promise<Content>;
}

/** A limit has been passed, so the rest of the input is not read either. */
export class TooLarge extends Error {}

export const DUMP_LIMITS = { files: 1_000_000, bytes: 100 * 2 ** 30 };

/** Counts what one folder or archive holds, since a small archive can unpack to no end. */
export class DumpBudget {
  private files = 0;
  private bytes = 0;

  constructor(private readonly limits = DUMP_LIMITS) {}

  countFile(): void {
    if (++this.files > this.limits.files) {
      throw new TooLarge(`holds more than ${this.limits.files.toLocaleString('en')} files and folders`);
    }
  }

  async *counted(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      this.bytes += chunk.length;
      if (this.bytes > this.limits.bytes) {
        throw new TooLarge(`holds more than ${this.limits.bytes / 2 ** 30} GiB when unpacked`);
      }
      yield chunk;
    }
  }
}
