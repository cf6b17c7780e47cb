// The stored form of the per-node table. It is columnar, so that half a million nodes fit in one process;
// sparse, so that its size follows the input's; and canonical, so that equal content gives equal JSON.
import type {
  ContainerPort,
  Labels,
  Node,
  PodAffinityTerm,
  ResourceList,
  Taint,
} from '../kubernetes/objects.js';
import { getOrCreate, own } from '../lookup.js';
import { sortedBy, sortedEntries } from '../ordering.js';
import { parseAmount } from '../kubernetes/quantity.js';
import { isNodeReady } from '../kubernetes/trim.js';

/** A number where that is exact, otherwise decimal digits. */
export type StoredAmount = number | string;

/** One resource on the nodes that have it. `nodes` are ascending positions in `NodeColumns.names`. */
export interface AmountColumn {
  resource: string;
  nodes: number[];
  amounts: StoredAmount[];
}

/** One label on the nodes that have it: node `nodes[i]` has the value `values[codes[i]]`. */
export interface LabelColumn {
  key: string;
  values: string[];
  nodes: number[];
  codes: number[];
}

export const READY = 1;
export const CORDONED = 2;
export const VIRTUAL = 4;
/** The Ready condition is Unknown: the node controller has lost touch with the kubelet. */
export const UNREACHABLE = 8;

/** What the Node objects say. */
export interface NodeColumns {
  /** Sorted. */
  names: string[];
  flags: number[];
  labels: LabelColumn[];
  taintSets: Taint[][];
  /** For each node, a position in `taintSets`. */
  taintCodes: number[];
  capacity: AmountColumn[];
  allocatable: AmountColumn[];
}

/** Bound pods that look alike to the rules between pods: host ports, affinity and topology spread. */
export interface Residents {
  namespace: string;
  labels: Labels;
  terminating: boolean;
  hostPorts: ContainerPort[];
  antiAffinity: PodAffinityTerm[];
  /** Ascending node positions, and the number of pods on each. */
  nodes: number[];
  counts: number[];
}

/** What the pods add to one set of NodeColumns. */
export interface UsageColumns {
  requested: AmountColumn[];
  residents: Residents[];
}

export function storedAmount(amount: bigint): StoredAmount {
  const number = Number(amount);
  return Number.isSafeInteger(number) ? number : amount.toString();
}

/** Takes trimmed nodes, in any order. */
export function buildNodeColumns(unsorted: Iterable<Node>): NodeColumns {
  const nodes = sortedBy(unsorted, (node) => node.metadata.name);
  const taintSets: Taint[][] = [];
  const taintCodes = new Map<string, number>();
  return {
    names: nodes.map((node) => node.metadata.name),
    flags: nodes.map(flagsOf),
    labels: labelColumns(nodes),
    taintCodes: nodes.map(({ spec: { taints = [] } = {} }) =>
      getOrCreate(taintCodes, JSON.stringify(taints), () => taintSets.push(taints) - 1),
    ),
    taintSets,
    capacity: amountColumns(nodes.map((node) => node.status?.capacity)),
    allocatable: amountColumns(nodes.map((node) => node.status?.allocatable)),
  };
}

function flagsOf(node: Node): number {
  const { labels } = node.metadata;
  const virtual = own(labels, 'type') === 'virtual-kubelet' || own(labels, 'liqo.io/type') === 'virtual-node';
  const unreachable = node.status?.conditions?.some(
    ({ type, status }) => type === 'Ready' && status === 'Unknown',
  );
  return (
    (isNodeReady(node) ? READY : 0) |
    (node.spec?.unschedulable ? CORDONED : 0) |
    (virtual ? VIRTUAL : 0) |
    (unreachable ? UNREACHABLE : 0)
  );
}

function labelColumns(nodes: Node[]): LabelColumn[] {
  const byKey = new Map<string, { column: LabelColumn; codes: Map<string, number> }>();
  nodes.forEach((node, position) => {
    for (const [key, value] of Object.entries(node.metadata.labels ?? {})) {
      const { column, codes } = getOrCreate(byKey, key, () => ({
        column: { key, values: [], nodes: [], codes: [] },
        codes: new Map<string, number>(),
      }));
      column.nodes.push(position);
      column.codes.push(getOrCreate(codes, value, () => column.values.push(value) - 1));
    }
  });
  return sortedEntries(byKey).map(([, { column }]) => column);
}

function amountColumns(lists: (ResourceList | undefined)[]): AmountColumn[] {
  const byResource = new Map<string, AmountColumn>();
  lists.forEach((list = {}, position) => {
    for (const [resource, quantity] of Object.entries(list)) {
      const column = getOrCreate(byResource, resource, () => ({ resource, nodes: [], amounts: [] }));
      column.nodes.push(position);
      column.amounts.push(storedAmount(parseAmount(resource, quantity)));
    }
  });
  return sortedBy(byResource.values(), ({ resource }) => resource);
}
