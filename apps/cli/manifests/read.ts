import { own } from '#domain/lookup.js';
import { firstWarnings } from '#domain/manifests/warning-limit.js';
import { warn } from '../output/terminal.js';
import { type Content, contentOf, fileBytes, STANDARD_INPUT } from './content.js';
import { fileFragments } from './file-fragments.js';
import { type Fragment, isRecord } from './fragment.js';

/** An object from a user's file, not yet validated. */
export type Manifest = Record<string, unknown>;

export interface ReadHooks {
  /** Called as the file is read, with the size of each chunk as stored. */
  onBytes?: (count: number) => void;
  /** Called after a list's items, with its other fields. `count` is undefined where `items` is null. */
  onList?: (list: Manifest, count: number | undefined) => void;
  /** Called at the end of a YAML file that stops in the middle of a line, where nothing shows that it is whole. */
  onUnterminated?: () => void;
  /** Called with the first text of the file, before it is parsed. */
  onStart?: (text: string) => void;
  /** Gives the part to keep of an item that must wait in memory for its list's kind. */
  whileWaiting?: (item: Manifest) => Manifest;
}

/** The file parses, but holds something other than objects. */
export class NotObjects extends Error {}

const CAUSES: Record<string, string> = {
  ENOENT: 'no such file',
  EISDIR: 'is a folder, not a file',
  EACCES: 'permission denied',
  Z_BUF_ERROR: 'the gzip data is cut short',
  Z_DATA_ERROR: 'the gzip data is damaged',
  ELOOP: 'is a symbolic link that leads round in a circle',
};

export function fileLabel(file: string): string {
  return file === STANDARD_INPUT ? 'standard input' : file;
}

/** What went wrong in reading, in a user's words. */
export function reasonOf(cause: unknown): string {
  const { code = '', message } = cause as NodeJS.ErrnoException;
  return own(CAUSES, code) ?? message;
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
 * only at the end, so act on them after the last. Errors name the file, and so do warnings, which go to standard error.
 */
export async function* streamManifests(file: string, hooks: ReadHooks = {}): AsyncGenerator<Manifest> {
  const label = fileLabel(file);
  try {
    const content = await contentOf(fileBytes(file, hooks.onBytes));
    yield* manifestsIn(content, (message) => warn(`${label}: ${message}`), hooks);
  } catch (cause) {
    throw new Error(`${label}: ${reasonOf(cause)}`, { cause });
  }
}

/** The same for content that is already open. Its errors and warnings do not name the file. */
export async function* manifestsIn(
  content: Content,
  onWarning: (message: string) => void,
  hooks: ReadHooks,
): AsyncGenerator<Manifest> {
  let isEmpty = true;
  let list = new ListReader(hooks);
  for await (const fragment of fileFragments(content, firstWarnings(onWarning), hooks.onStart)) {
    isEmpty = false;
    if (fragment.items) {
      yield* list.read(fragment);
      if (fragment.last) list = new ListReader(hooks);
    } else {
      yield* opened(fragment.document, hooks);
    }
    if (fragment.unterminated) hooks.onUnterminated?.();
  }
  if (isEmpty) throw new Error('is empty');
}

function* opened(value: unknown, hooks: ReadHooks): Generator<Manifest> {
  if (!isRecord(value)) {
    throw new NotObjects(
      `expected an object in JSON or YAML, but found ${JSON.stringify(value).slice(0, 60)}`,
    );
  }
  const { items } = value;
  if (!('items' in value && String(value.kind).endsWith('List'))) yield value;
  else if (Array.isArray(items)) yield* new ListReader(hooks).read({ document: value, items, last: true });
  else if (items === null) hooks.onList?.(value, undefined);
  else throw new Error('items: expected a list');
}

/** The items of an API server's NodeList or PodList have no kind of their own, and get the list's. */
class ListReader {
  private count = 0;
  /** Items without a kind, in a list whose kind comes after them. */
  private readonly waiting: Manifest[] = [];

  constructor(private readonly hooks: ReadHooks) {}

  *read({ document, items = [], isBare, last }: Fragment): Generator<Manifest> {
    const list = document as Manifest;
    const kind = (typeof list.kind === 'string' && list.kind.replace(/List$/, '')) || undefined;
    const typed = (item: Manifest): Manifest =>
      kind ? { apiVersion: list.apiVersion, ...item, kind } : item;
    this.count += items.length;
    for (const item of items) {
      if (!isRecord(item) || item.kind) yield* opened(item, this.hooks);
      else if (kind) yield typed(item);
      // Pods are too many to wait, and nothing else in the core group has containers at this place.
      else if (isRecord(item.spec) && item.spec.containers && (list.apiVersion ?? 'v1') === 'v1') {
        yield { ...item, kind: 'Pod' };
      } else if (isBare) yield item;
      else this.waiting.push(last ? item : (this.hooks.whileWaiting?.(item) ?? item));
    }
    if (!last) return;
    yield* this.waiting.map(typed);
    this.hooks.onList?.(list, this.count);
  }
}
