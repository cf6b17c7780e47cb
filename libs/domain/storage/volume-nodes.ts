// Which nodes can reach a volume.
import { labelOf } from '../cluster/node-info.js';
import type { NodeMask, NodeSet } from '../cluster/node-set.js';
import { satisfies } from '../kubernetes/label-selector.js';
import type { NodeSelectorTerm, Requirement } from '../kubernetes/objects.js';
import { ZONE_LABELS } from '../kubernetes/storage-names.js';
import type { PersistentVolume } from '../kubernetes/storage-objects.js';
import { getOrCreate } from '../lookup.js';
import { isEmptyTerm } from '../workload/merged-affinity.js';
import { perVersion } from './per-version.js';

/** Undefined for a volume that every node reaches. */
export function affinityOf({ spec }: PersistentVolume): NodeSelectorTerm[] | undefined {
  return spec?.nodeAffinity?.required?.nodeSelectorTerms;
}

/** By label key and value. Thousands of local volumes each name one host, and must not each visit every node. */
const labelledSlots = perVersion<NodeSet, Map<string, Map<string, number[]>>>(() => new Map());

function slotsWith(nodes: NodeSet, { key, values = [] }: Requirement): number[] {
  const column = nodes.label(key);
  if (column.distinct === 0) return [];
  const byValue = getOrCreate(labelledSlots(nodes), key, () => {
    const found = new Map<string, number[]>();
    column.codes.forEach((code, slot) => {
      if (code >= 0) getOrCreate(found, column.values[code]!, (): number[] => []).push(slot);
    });
    return found;
  });
  return values.flatMap((value) => byValue.get(value) ?? []);
}

/** The scheduler tests a volume's affinity on a node's labels alone, and so any `matchFields` holds. */
export function slotsMatching(
  nodes: NodeSet,
  terms: readonly NodeSelectorTerm[] | undefined,
): Iterable<number> {
  if (!terms) return nodes.order;
  const found = new Set<number>();
  for (const term of terms) {
    if (isEmptyTerm(term)) continue;
    const { matchExpressions = [] } = term;
    const listing = matchExpressions.find(({ operator }) => operator === 'In');
    const others = matchExpressions.filter((each) => each !== listing);
    for (const slot of listing ? slotsWith(nodes, listing) : nodes.order) {
      if (others.every((each) => satisfies(each, labelOf(nodes.at(slot)!, each.key)))) found.add(slot);
    }
  }
  return found;
}

/** The nodes that match any of the affinities. */
export function maskMatching(nodes: NodeSet, affinities: (NodeSelectorTerm[] | undefined)[]): NodeMask {
  const mask = new Uint8Array(nodes.slotCount);
  for (const terms of affinities) for (const slot of slotsMatching(nodes, terms)) mask[slot] = 1;
  return mask;
}

/** The nodes that a volume's zone and region labels allow, if it has any. They do not bind a node that has none. */
export function maskInZonesOf(
  nodes: NodeSet,
  { metadata: { labels } }: PersistentVolume,
): NodeMask | undefined {
  const keys = Object.keys(ZONE_LABELS);
  const rules = keys
    .map((key) => ({ key, zones: labels?.[key]?.split('__') ?? [''] }))
    .filter(({ zones }) => !zones.includes(''));
  if (rules.length === 0) return undefined;
  const mask = new Uint8Array(nodes.slotCount);
  for (const slot of nodes.order) {
    const node = nodes.at(slot)!;
    const isInZones = rules.every(({ key, zones }) =>
      zones.includes(labelOf(node, key) ?? labelOf(node, ZONE_LABELS[key]!) ?? ''),
    );
    mask[slot] = Number(isInZones || keys.every((key) => labelOf(node, key) === undefined));
  }
  return mask;
}
