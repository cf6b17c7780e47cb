import { describeObject } from '#domain/snapshot/cut-warnings.js';
import type { SectionDescriptor } from '#domain/snapshot/section-descriptor.js';
import { SECTION_DESCRIPTORS, type SectionItems, type SectionName } from '#domain/snapshot/sections.js';
import { CompressedTexts, type TextOwner } from './compressed-texts.js';
import { SectionStore } from './section-store.js';

/** Half a megabyte, which is all of most sections. */
const PLAIN_BLOCKS = 8;

/** A section with one item for each object. Items are kept as JSON, which is compact and easy to compare. */
export class ObjectStore<
  Name extends SectionName,
  Item extends SectionItems[Name] = SectionItems[Name],
> extends SectionStore<Item, Item, string> {
  private readonly owners = new Map<string, TextOwner>();
  private readonly texts = new CompressedTexts<TextOwner>(PLAIN_BLOCKS);
  private readonly descriptor: SectionDescriptor<SectionItems[Name]>;

  /** `read` turns an object as the API server has it into the section's item. */
  constructor(
    private readonly name: Name,
    private readonly read = (object: Item): SectionItems[Name] => object,
  ) {
    super();
    this.descriptor = SECTION_DESCRIPTORS[name];
  }

  get size(): number {
    return this.owners.size;
  }

  put(object: Item): boolean {
    const key = this.descriptor.key(object)!;
    const cuts: string[] = [];
    const text = JSON.stringify(this.descriptor.trim(this.read(object), (what) => cuts.push(what)));
    this.noteCuts(key, cuts, () => describeObject(this.name, object));
    const before = this.owners.get(key);
    if (before && this.texts.get(before) === text) return false;
    if (before) this.texts.delete(before);
    const owner = { block: undefined, position: 0 };
    this.owners.set(key, owner);
    this.texts.add(owner, text);
    this.touch(key);
    return true;
  }

  delete(object: Item): boolean {
    const key = this.descriptor.key(object)!;
    const owner = this.owners.get(key);
    if (!owner) return false;
    this.owners.delete(key);
    this.texts.delete(owner);
    this.cuts.delete(key);
    this.touch(key);
    return true;
  }

  items(): Item[] {
    return Array.from(this.itemTexts(), (text) => JSON.parse(text) as Item);
  }

  protected itemTexts(): Iterable<string> {
    return this.texts.withEndings(() => '}');
  }

  protected changes(keys: Iterable<string>): { changed: Item[]; removed: string[] } {
    const changed: Item[] = [];
    const removed: string[] = [];
    for (const key of keys) {
      const owner = this.owners.get(key);
      if (owner) changed.push(JSON.parse(this.texts.get(owner)) as Item);
      else removed.push(key);
    }
    return { changed, removed };
  }
}
