// The stored form of a delta: lines of JSON, each small enough to be read without holding up other work.
import type { Node, ResourceList } from '../kubernetes/objects.js';
import { getOrCreate } from '../lookup.js';
import { sortedBy } from '../ordering.js';
import type { IdenticalPods } from './identical-pods.js';
import type { SectionDelta, SectionItems, SectionName } from './sections.js';

const NODES_PER_LINE = 1000;
const KEYS_PER_LINE = 1000;
const ITEMS_PER_LINE = 350;
/** Of the nodes that identical pods are counted on. */
const COUNTS_PER_LINE = 10_000;
/** A longer line is written again in parts, unless it is a single item. */
const MAX_LINE_LENGTH = 512 * 1024;

/** Nodes repeat each other, so each value is written once, and a row gives positions in these lists. */
export interface PackedNodes {
  texts: string[];
  labelKeys: string[][];
  states: { spec?: Node['spec']; conditions?: NonNullable<Node['status']>['conditions'] }[];
  resourceLists: ResourceList[];
  rows: [
    name: number,
    labelKeys: number,
    state: number,
    capacity: number,
    allocatable: number,
    ...labelValues: number[],
  ][];
}

/** `counts` is flat here: a position in the line's `nodeNames`, a count, a position, a count... */
export type PackedPods = Omit<IdenticalPods, 'counts'> & { counts: number[] };

export interface DeltaLine {
  /** Keys, which go before the items come. */
  removed?: string[];
  items: object[];
  nodeNames?: string[];
  /** In place of `items`, for nodes. Format 1 has them as items. */
  nodes?: PackedNodes;
}

type Item = SectionItems[SectionName];

export function encodeDelta(section: SectionName, { items, removed = [] }: SectionDelta<Item>): string {
  // Nodes get their slots in order of arrival, and fit reads them in order of name.
  const ordered = section === 'nodes' ? sortedBy(items as Node[], ({ metadata }) => metadata.name) : items;
  function linesOf(batch: Item[]): string[] {
    const line = JSON.stringify(packItems(section, batch));
    if (line.length <= MAX_LINE_LENGTH || batch.length === 1) return [line];
    const size = Math.ceil(batch.length / Math.ceil((2 * line.length) / MAX_LINE_LENGTH));
    return batches(batch, size).flatMap(linesOf);
  }
  const removals = removed.length > 0 ? batches(removed, KEYS_PER_LINE) : [];
  return [
    ...removals.map((keys) => JSON.stringify({ removed: keys, items: [] } satisfies DeltaLine)),
    ...batches<Item>(ordered, section === 'nodes' ? NODES_PER_LINE : ITEMS_PER_LINE).flatMap(linesOf),
  ].join('\n');
}

function packItems(section: SectionName, items: Item[]): DeltaLine {
  if (section === 'nodes') return { items: [], nodes: packNodes(items as Node[]) };
  return section === 'pods' ? packPods(items as IdenticalPods[]) : { items };
}

/** There is always one, even if it is empty. */
function batches<T extends Item | string>(items: readonly T[], size: number): T[][] {
  const all: T[][] = [[]];
  let counts = 0;
  for (const item of items) {
    if (all.at(-1)!.length >= size || counts >= COUNTS_PER_LINE) {
      all.push([]);
      counts = 0;
    }
    all.at(-1)!.push(item);
    if (typeof item === 'object' && 'counts' in item) counts += item.counts.length;
  }
  return all;
}

/** Gives each distinct value's position in the list, and adds the value if it is new. */
function dictionary<T>(list: T[], keyOf: (value: T) => string = JSON.stringify): (value: T) => number {
  const positions = new Map<string, number>();
  return (value) => getOrCreate(positions, keyOf(value), () => list.push(value) - 1);
}

export function packNodes(nodes: readonly Node[]): PackedNodes {
  const packed: PackedNodes = { texts: [], labelKeys: [], states: [], resourceLists: [], rows: [] };
  const text = dictionary(packed.texts, String);
  const keys = dictionary(packed.labelKeys);
  const state = dictionary(packed.states);
  const resources = dictionary(packed.resourceLists);
  for (const { metadata, spec, status } of nodes) {
    const { name, labels = {} } = metadata;
    packed.rows.push([
      text(name),
      keys(Object.keys(labels)),
      state({ spec, conditions: status?.conditions }),
      resources(status?.capacity ?? {}),
      resources(status?.allocatable ?? {}),
      ...Object.values(labels).map(text),
    ]);
  }
  return packed;
}

function packPods(groups: readonly IdenticalPods[]): DeltaLine {
  const nodeNames: string[] = [];
  const position = dictionary(nodeNames, String);
  const items = groups.map((pods): PackedPods => {
    const counts: number[] = [];
    for (const [nodeName, count] of pods.counts) counts.push(position(nodeName), count);
    return { ...pods, counts };
  });
  return { items, nodeNames };
}
