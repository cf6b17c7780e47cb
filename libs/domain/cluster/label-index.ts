import { getOrCreate } from '../lookup.js';

/** Finds items by a key and a value. A value that only one item has, as is common among unlike pods, needs no set. */
export class LabelIndex<Item extends object> {
  private readonly byKey = new Map<string, Map<string, Item | Set<Item>>>();

  add(key: string, value: string, item: Item): void {
    const byValue = getOrCreate(this.byKey, key, () => new Map<string, Item | Set<Item>>());
    const found = byValue.get(value);
    if (found instanceof Set) found.add(item);
    else byValue.set(value, found ? new Set([found, item]) : item);
  }

  delete(key: string, value: string, item: Item): void {
    const byValue = this.byKey.get(key);
    const found = byValue?.get(value);
    const isLast = found instanceof Set ? found.delete(item) && found.size === 0 : found === item;
    if (isLast && byValue!.delete(value) && byValue!.size === 0) this.byKey.delete(key);
  }

  get isEmpty(): boolean {
    return this.byKey.size === 0;
  }

  has(key: string): boolean {
    return this.byKey.has(key);
  }

  count(key: string, values: Iterable<string>): number {
    const byValue = this.byKey.get(key);
    if (!byValue) return 0;
    let count = 0;
    for (const value of values) {
      const found = byValue.get(value);
      if (found) count += found instanceof Set ? found.size : 1;
    }
    return count;
  }

  /** An item comes once for each of the values that it is filed under. */
  find(key: string, values: Iterable<string>): Item[] {
    const byValue = this.byKey.get(key);
    const items: Item[] = [];
    if (!byValue) return items;
    for (const value of values) {
      const found = byValue.get(value);
      if (found instanceof Set) for (const item of found) items.push(item);
      else if (found) items.push(found);
    }
    return items;
  }
}
