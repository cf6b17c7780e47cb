import type { ApiEnablement, HyperNode, LimitRange, Node, ResourceQuota } from '../kubernetes/objects.js';
import type { IdenticalPods } from './identical-pods.js';

/** The sections of a snapshot, and what each one lists. */
export interface SectionItems {
  nodes: Node;
  pods: IdenticalPods;
  apiEnablements: ApiEnablement;
  resourceQuotas: ResourceQuota;
  limitRanges: LimitRange;
  hyperNodes: HyperNode;
}

export type SectionName = keyof SectionItems;

/** These fail and recover each on its own, and never affect the main figures. */
export const OPTIONAL_SECTIONS = ['apiEnablements', 'resourceQuotas', 'limitRanges', 'hyperNodes'] as const;
export type OptionalSectionName = (typeof OPTIONAL_SECTIONS)[number];

export const SECTIONS = ['nodes', 'pods', ...OPTIONAL_SECTIONS] as const;

export interface SectionError {
  reason: string;
  message: string;
}

/** A whole section, or a change to the one before it. */
export interface SectionDelta<Item> {
  items: Item[];
  /** Keys, as `itemKey` gives them. */
  removed?: string[];
}

/** What tells an item from the others in its section: `name`, `namespace/name`, a group's id, a groupVersion. */
export function itemKey(item: SectionItems[SectionName]): string | undefined {
  if ('groupVersion' in item) return item.groupVersion;
  if ('counts' in item) return item.id;
  const { name, namespace }: { name: string; namespace?: string } = item.metadata;
  return namespace ? `${namespace}/${name}` : name;
}

/**
 * The section after a whole piece and its changes. A changed item replaces the one with its key, except that
 * a pod group lists only the nodes whose count changed.
 */
export function mergePieces<Item extends SectionItems[SectionName]>(pieces: SectionDelta<Item>[]): Item[] {
  if (pieces.length === 1) return pieces[0]!.items;
  const merged = new Map<string | symbol, Item>();
  const changedCounts = new Map<string | symbol, Map<string, number>>();
  for (const { items, removed = [] } of pieces) {
    for (const key of removed) {
      merged.delete(key);
      changedCounts.delete(key);
    }
    for (const item of items) {
      const key = itemKey(item) ?? Symbol();
      const before = merged.get(key);
      merged.set(key, item);
      if (!before || !('counts' in before) || !('counts' in item)) continue;
      const counts = changedCounts.get(key) ?? new Map(before.counts);
      for (const [nodeName, count] of item.counts) counts.set(nodeName, count);
      changedCounts.set(key, counts);
    }
  }
  return Array.from(merged, ([key, item]) => {
    if (!('counts' in item)) return item;
    return { ...item, counts: [...(changedCounts.get(key) ?? item.counts)].filter(([, count]) => count > 0) };
  });
}
