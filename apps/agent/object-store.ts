import { describeObject } from '#domain/snapshot/cut-warnings.js';
import type { SectionDescriptor } from '#domain/snapshot/section-descriptor.js';
import { SECTION_DESCRIPTORS, type SectionItems, type SectionName } from '#domain/snapshot/sections.js';
import { SectionStore } from './section-store.js';

/** A section with one item for each object. Items are kept as JSON, which is compact and easy to compare. */
export class ObjectStore<
  Name extends SectionName,
  Item extends SectionItems[Name] = SectionItems[Name],
> extends SectionStore<Item, Item, string> {
  private readonly texts = new Map<string, string>();
  private readonly descriptor: SectionDescriptor<SectionItems[Name]>;

  constructor(private readonly name: Name) {
    super();
    this.descriptor = SECTION_DESCRIPTORS[name];
  }

  get size(): number {
    return this.texts.size;
  }

  put(object: Item): boolean {
    const key = this.descriptor.key(object)!;
    const cuts: string[] = [];
    const text = JSON.stringify(this.descriptor.trim(object, (what) => cuts.push(what)));
    this.noteCuts(key, cuts, () => describeObject(this.name, object));
    if (this.texts.get(key) === text) return false;
    this.texts.set(key, text);
    this.touch(key);
    return true;
  }

  delete(object: Item): boolean {
    const key = this.descriptor.key(object)!;
    if (!this.texts.delete(key)) return false;
    this.cuts.delete(key);
    this.touch(key);
    return true;
  }

  items(): Item[] {
    return Array.from(this.texts.values(), (text) => JSON.parse(text) as Item);
  }

  protected itemTexts(): string[] {
    return [...this.texts.values()];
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
