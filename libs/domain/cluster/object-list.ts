import { getOrCreate } from '../lookup.js';
import { sortedEntries } from '../ordering.js';

interface Namespace<Item> {
  items: Map<string, Item>;
  sorted?: Item[];
}

/** The objects of an optional section, by key. Each list stays the same array until something in it changes. */
export class ObjectList<Item> {
  /** Rises with every change. */
  version = 0;
  private readonly byNamespace = new Map<string, Namespace<Item>>();
  private sorted?: Item[];

  /** In order of key. */
  get items(): Item[] {
    return (this.sorted ??= inOrder([...this.byNamespace.values()].flatMap(({ items }) => [...items])));
  }

  inNamespace(namespace: string): readonly Item[] {
    const list = this.byNamespace.get(namespace);
    return list ? (list.sorted ??= inOrder(list.items)) : [];
  }

  /** A key is `name` or `namespace/name`. */
  get(key: string): Item | undefined {
    return this.byNamespace.get(namespaceOf(key))?.items.get(key);
  }

  /** Without an item it removes the key's. */
  set(key: string, item: Item | undefined): void {
    const list = getOrCreate(this.byNamespace, namespaceOf(key), (): Namespace<Item> => ({
      items: new Map(),
    }));
    if (item === undefined) list.items.delete(key);
    else list.items.set(key, item);
    this.sorted = list.sorted = undefined;
    this.version++;
  }
}

function namespaceOf(key: string): string {
  return key.includes('/') ? key.slice(0, key.indexOf('/')) : 'default';
}

function inOrder<Item>(entries: Iterable<[string, Item]>): Item[] {
  return sortedEntries(entries).map(([, item]) => item);
}
