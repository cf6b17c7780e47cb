import { itemKey, type SectionItems, type SectionName } from '#domain/snapshot/sections.js';
import { SectionStore } from './section-store.js';

/** A section with one item for each object. Items are kept as JSON, which is compact and easy to compare. */
export class ObjectStore<Item extends SectionItems[Exclude<SectionName, 'pods'>]> extends SectionStore<
  Item,
  Item,
  string
> {
  private readonly texts = new Map<string, string>();

  constructor(private readonly trim: (object: Item) => Item = (object) => object) {
    super();
  }

  get size(): number {
    return this.texts.size;
  }

  put(object: Item): boolean {
    const key = itemKey(object)!;
    const text = JSON.stringify(this.trim(object));
    if (this.texts.get(key) === text) return false;
    this.texts.set(key, text);
    this.touch(key);
    return true;
  }

  delete(object: Item): boolean {
    const key = itemKey(object)!;
    if (!this.texts.delete(key)) return false;
    this.touch(key);
    return true;
  }

  items(): Item[] {
    return Array.from(this.texts.values(), (text) => JSON.parse(text) as Item);
  }

  protected changes(keys: Iterable<string>): { changed: Item[]; removed: string[] } {
    const changed: Item[] = [];
    const removed: string[] = [];
    for (const key of keys) {
      const text = this.texts.get(key);
      if (text) changed.push(JSON.parse(text) as Item);
      else removed.push(key);
    }
    return { changed, removed };
  }
}
