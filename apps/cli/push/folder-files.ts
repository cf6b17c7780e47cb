import { readdir, realpath, stat } from 'node:fs/promises';
import { isAbsolute, join, relative, sep } from 'node:path';
import { type Content, contentOf, fileBytes } from '../manifests/content.js';
import type { DumpBudget, DumpFile } from './dump-file.js';
import { isReadable } from './file-names.js';

/** Every file below a folder, in order of name. A link is never followed into a folder, so no loop can form. */
export async function* folderFiles(
  folder: string,
  budget: DumpBudget,
  onBytes?: (count: number) => void,
): AsyncGenerator<DumpFile> {
  const root = await realpath(folder);

  const file = (path: string): DumpFile => ({
    path,
    open: isReadable(path) ? () => open(path) : undefined,
  });

  async function open(path: string): Promise<Content> {
    const { isTar, bytes } = await contentOf(fileBytes(join(root, path), onBytes));
    return { isTar, bytes: budget.counted(bytes) };
  }

  async function link(path: string): Promise<DumpFile> {
    const target = await realpath(join(root, path)).catch(() => undefined);
    // Opening a broken link gives the reason.
    if (!target) return file(path);
    const way = relative(root, target);
    const isInside = way.split(sep)[0] !== '..' && !isAbsolute(way);
    const stats = await stat(target);
    if (stats.isFile()) return isInside && isReadable(way) ? { path } : file(path);
    if (isInside || !stats.isDirectory()) return { path };
    return {
      path,
      open: () => Promise.reject(new Error('is a link to a folder outside, and is not followed')),
    };
  }

  async function* below(prefix: string): AsyncGenerator<DumpFile> {
    const entries = await readdir(join(root, prefix), { withFileTypes: true }).catch((cause: Error) => cause);
    if (entries instanceof Error) {
      if (!prefix) throw entries;
      yield { path: prefix.slice(0, -1), open: () => Promise.reject(entries) };
      return;
    }
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      budget.countFile();
      const path = prefix + entry.name;
      if (entry.isDirectory()) yield* below(`${path}/`);
      else if (entry.isSymbolicLink()) yield await link(path);
      else yield entry.isFile() ? file(path) : { path };
    }
  }

  yield* below('');
}
