import {
  descriptorOf,
  itemKey,
  type SectionDelta,
  type SectionItems,
  type SectionName,
} from '#domain/snapshot/sections.js';

/** The section after a whole delta and the changes that follow it, by the plainest reading of the wire format. */
export function mergeDeltas<Item extends SectionItems[SectionName]>(deltas: SectionDelta<Item>[]): Item[] {
  if (deltas.length === 1) return deltas[0]!.items;
  const merged = new Map<string | symbol, Item>();
  for (const { items, removed = [] } of deltas) {
    for (const key of removed) merged.delete(key);
    for (const item of items) {
      const key = itemKey(item) ?? Symbol();
      const before = merged.get(key) ?? { ...item, counts: [] };
      merged.set(key, 'counts' in item ? (descriptorOf('pods').merge(before, item) as Item) : item);
    }
  }
  return [...merged.values()];
}
