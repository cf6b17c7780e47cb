import { getOrCreate } from '../lookup.js';

/** The objects of an optional section, by key. */
export class ObjectList<Item> {
  /** Rises with every change. */
  version = 0;
  private readonly byKey = new Map<string, Item>();
  private sorted?: Item[];
  /** Made when first asked for, since most sections have no namespaces. */
  private namespaces?: Map<string, Set<string>>;

  /** In order of key. It stays the same array until something changes. */
  get items(): Item[] {
    return (this.sorted ??= this.inOrder(this.byKey.keys()));
  }

  /** In order of arrival, which differs between processes. It saves sorting a long list after each change. */
  unsorted(): Item[] {
    return [...this.byKey.values()];
  }

  inNamespace(namespace: string): readonly Item[] {
    if (!this.namespaces) {
      this.namespaces = new Map();
      for (const key of this.byKey.keys()) this.keysBeside(key)?.add(key);
    }
    return this.inOrder(this.namespaces.get(namespace) ?? []);
  }

  /** A key is `name` or `namespace/name`. */
  get(key: string): Item | undefined {
    return this.byKey.get(key);
  }

  /** Without an item it removes the key's. */
  set(key: string, item: Item | undefined): void {
    if (item === undefined) this.byKey.delete(key);
    else this.byKey.set(key, item);
    this.keysBeside(key)?.[item === undefined ? 'delete' : 'add'](key);
    this.sorted = undefined;
    this.version++;
  }

  /** The keys in the same namespace, if those are being kept. */
  private keysBeside(key: string): Set<string> | undefined {
    const namespace = key.includes('/') ? key.slice(0, key.indexOf('/')) : 'default';
    return this.namespaces && getOrCreate(this.namespaces, namespace, () => new Set<string>());
  }

  private inOrder(keys: Iterable<string>): Item[] {
    return [...keys].sort().map((key) => this.byKey.get(key)!);
  }
}
