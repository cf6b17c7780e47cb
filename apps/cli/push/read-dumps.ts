import { stat } from 'node:fs/promises';
import { type Content, contentOf, fileBytes, STANDARD_INPUT } from '../manifests/content.js';
import { fileLabel, manifestsIn, NotObjects, reasonOf } from '../manifests/read.js';
import { collectionError } from './collection-errors.js';
import { DumpBudget, type DumpFile, TooLarge } from './dump-file.js';
import { DumpReader } from './dump-reader.js';
import { sectionReportedAt } from './file-names.js';
import { folderFiles } from './folder-files.js';
import { Inventory } from './inventory.js';
import { Overlaps } from './overlaps.js';
import { isSeparable } from './separable.js';

export interface ReadOptions {
  onBytes?: (count: number) => void;
  warn?: (message: string) => void;
  /** Goes on past a damaged file of a section in a folder or archive. */
  allowPartial?: boolean;
}

/** Reads every file, folder and archive to its end. A file that the user names must be whole and valid. */
export async function readDumps(inputs: string[], options: ReadOptions = {}): Promise<Inventory> {
  const inventory = new Inventory();
  for (const input of inputs) {
    try {
      await new InputReader(input, inventory, options).read();
    } catch (cause) {
      throw new Error(`${fileLabel(input)}: ${reasonOf(cause)}`, { cause });
    }
  }
  return inventory;
}

class InputReader {
  private readonly overlaps = new Overlaps();
  private unreadable = 0;
  private firstUnreadable = '';

  constructor(
    private readonly input: string,
    private readonly inventory: Inventory,
    private readonly options: ReadOptions,
  ) {}

  async read(): Promise<void> {
    const { input } = this;
    const { onBytes } = this.options;
    if (input !== STANDARD_INPUT && (await stat(input)).isDirectory()) {
      return this.readAll(folderFiles(input, new DumpBudget(), onBytes));
    }
    const content = await contentOf(fileBytes(input, onBytes));
    if (!content.isTar) return this.readNamed(content);
    const { archiveFiles } = await import('./archive-files.js');
    return this.readAll(archiveFiles(content.bytes, new DumpBudget()));
  }

  private warn(message: string): void {
    this.options.warn?.(`${fileLabel(this.input)}: ${message}`);
  }

  private async readNamed(content: Content): Promise<void> {
    const reader = new DumpReader(this.inventory, this.input, 'named');
    await reader.read((hooks) => manifestsIn(content, (message) => this.warn(message), hooks));
    this.inventory.coverage.add(reader.extent);
  }

  private async readAll(files: AsyncIterable<DumpFile>): Promise<void> {
    for await (const { path, open } of files) {
      const isUsed = open && (await this.readFound(path, open));
      if (!isUsed) this.inventory.filesPassedOver++;
    }
    const overlap = this.overlaps.check();
    if (overlap) this.warn(overlap);
    if (this.unreadable > 0) {
      this.warn(
        `passed over ${this.unreadable} file(s) that could not be read, such as ${this.firstUnreadable}`,
      );
    }
  }

  /** Tells whether the file was of use. */
  private async readFound(path: string, open: () => Promise<Content>): Promise<boolean> {
    const { inventory } = this;
    const reported = sectionReportedAt(path);
    if (reported) {
      const error = await open()
        .then(collectionError)
        .catch((cause) => `${path}: ${reasonOf(cause)}`);
      if (error) inventory.collectionErrors.set(reported, error);
      return error !== undefined;
    }

    const reader = new DumpReader(inventory, path, 'found');
    const warnings: string[] = [];
    try {
      const content = await open();
      await reader.read((hooks) => manifestsIn(content, (message) => warnings.push(message), hooks));
    } catch (cause) {
      if (cause instanceof TooLarge) throw cause;
      const fault = `${path}: ${reasonOf(cause)}`;
      const { atStake } = reader;
      if (atStake.length > 0 && atStake.every(isSeparable) && reader.isOfOneKind) {
        inventory.fail(atStake[0]!, { reason: 'Invalid', message: fault });
      } else if (atStake.length > 0) {
        if (!this.options.allowPartial) {
          throw new Error(`${fault}. To push the rest all the same, pass --allow-partial`, { cause });
        }
        inventory.damagedFiles++;
        this.warn(fault);
      } else if (!(cause instanceof NotObjects) && this.unreadable++ === 0) {
        this.firstUnreadable = fault;
      }
    }
    if (reader.isUsed) for (const warning of warnings) this.warn(`${path}: ${warning}`);
    inventory.coverage.add(reader.extent, path);
    this.overlaps.add(reader.extent, path);
    return reader.isUsed;
  }
}
