import { own } from '#domain/lookup.js';
import { fileFragments, STANDARD_INPUT } from './file-fragments.js';
import { isRecord } from './fragment.js';

/** An object from a user's file, not yet validated. */
export type Manifest = Record<string, unknown>;

export interface ReadHooks {
  /** Called as the file is read, with the size of each chunk as stored. */
  onBytes?: (count: number) => void;
  /** Called after a list's items, with its other fields. `count` is undefined where `items` is null. */
  onList?: (list: Manifest, count: number | undefined) => void;
  /** Called at the end of a YAML file that stops in the middle of a line, where nothing shows that it is whole. */
  onUnterminated?: () => void;
}

const CAUSES: Record<string, string> = {
  ENOENT: 'no such file',
  EISDIR: 'is a folder, not a file',
  EACCES: 'permission denied',
  Z_BUF_ERROR: 'the gzip data is cut short',
  Z_DATA_ERROR: 'the gzip data is damaged',
  ERR_ENCODING_INVALID_ENCODED_DATA: 'is not UTF-8 text (Windows PowerShell writes UTF-16): save it as UTF-8',
};

export function fileLabel(file: string): string {
  return file === STANDARD_INPUT ? 'standard input' : file;
}

/** Every object in the files, for input that fits in memory. */
export async function readManifests(files: string[]): Promise<{ file: string; manifest: Manifest }[]> {
  const found = [];
  for (const file of files) {
    for await (const manifest of streamManifests(file)) found.push({ file: fileLabel(file), manifest });
  }
  return found;
}

/**
 * The objects in a file ("-" is standard input), with lists opened, one at a time. A fault may come to light
 * only at the end, so act on them after the last. Errors name the file.
 */
export async function* streamManifests(file: string, hooks: ReadHooks = {}): AsyncGenerator<Manifest> {
  try {
    let isEmpty = true;
    let list = new ListReader(hooks);
    for await (const { document, items, last, unterminated } of fileFragments(file, hooks.onBytes)) {
      isEmpty = false;
      if (items) {
        yield* list.read(document as Manifest, items, last);
        if (last) list = new ListReader(hooks);
      } else {
        yield* opened(document, hooks);
      }
      if (unterminated) hooks.onUnterminated?.();
    }
    if (isEmpty) throw new Error('is empty');
  } catch (cause) {
    const { code = '', message } = cause as NodeJS.ErrnoException;
    throw new Error(`${fileLabel(file)}: ${own(CAUSES, code) ?? message}`, { cause });
  }
}

function* opened(value: unknown, hooks: ReadHooks): Generator<Manifest> {
  if (!isRecord(value)) {
    throw new Error(`expected an object in JSON or YAML, but found ${JSON.stringify(value).slice(0, 60)}`);
  }
  if (!('items' in value && String(value.kind).endsWith('List'))) yield value;
  else if (Array.isArray(value.items)) yield* new ListReader(hooks).read(value, value.items, true);
  else if (value.items === null) hooks.onList?.(value, undefined);
  else throw new Error('items: expected a list');
}

/** The items of an API server's NodeList or PodList have no kind of their own, and get the list's. */
class ListReader {
  private count = 0;
  /** Items without a kind, in a list whose kind comes after them. */
  private readonly waiting: Manifest[] = [];

  constructor(private readonly hooks: ReadHooks) {}

  *read(list: Manifest, items: unknown[], last: boolean): Generator<Manifest> {
    const kind = (typeof list.kind === 'string' && list.kind.replace(/List$/, '')) || undefined;
    const typed = (item: Manifest): Manifest =>
      kind ? { apiVersion: list.apiVersion, ...item, kind } : item;
    this.count += items.length;
    for (const item of items) {
      if (!isRecord(item) || item.kind) yield* opened(item, this.hooks);
      else if (kind) yield typed(item);
      // Pods are too many to wait, and nothing else has containers at this place.
      else if (isRecord(item.spec) && item.spec.containers) yield { ...item, kind: 'Pod' };
      else this.waiting.push(item);
    }
    if (!last) return;
    yield* this.waiting.map(typed);
    this.hooks.onList?.(list, this.count);
  }
}
