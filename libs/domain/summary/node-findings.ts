// What the sums of a cluster's resources would hide about its nodes.
import type { ClusterState } from '../cluster/cluster-state.js';
import { CORDONED, labelOf, type NodeInfo, READY, VIRTUAL } from '../cluster/node-info.js';
import type { NodeSet } from '../cluster/node-set.js';
import type { ResourceList } from '../kubernetes/objects.js';
import { addAmounts, type Amounts } from '../kubernetes/pod-requests.js';
import { formatAmount } from '../kubernetes/quantity.js';

const MAX_NAMED_NODES = 20;
const [REPLICAS_LABEL, CARDS_LABEL] = ['nvidia.com/gpu.replicas', 'nvidia.com/gpu.count'];
/** NVIDIA's device plugin offers the shares under the first name, unless it is told to rename them. */
const SHARED_RESOURCES = ['nvidia.com/gpu', 'nvidia.com/gpu.shared'];

export interface Overcommitted {
  nodeCount: number;
  /** The first by name, each with what its pods request beyond its allocatable. */
  nodes: { name: string; excess: ResourceList }[];
}

/** Some nodes that take no pod, and what they would offer. */
export interface ClosedNodes {
  nodeCount: number;
  allocatable: ResourceList;
}

/** By resource: so much of what is allocatable is shares, of so many cards. */
export type TimeSliced = Record<string, { shares: number; cards: number }>;

/** Undefined if no node's pods request more of these resources than it has. */
export function overcommittedNodes(
  state: ClusterState,
  resources: readonly string[],
): Overcommitted | undefined {
  const { order, flags, names } = state.nodes;
  const short = resources
    .map((name) => ({ name, free: state.free(name) }))
    .filter(({ free }) => free.some(isNegative));
  if (short.length === 0) return undefined;
  const slots = [...order].filter(
    (slot) => !(flags[slot]! & VIRTUAL) && short.some(({ free }) => free[slot]! < 0),
  );
  const nodes = slots.slice(0, MAX_NAMED_NODES).map((slot) => {
    const lacking = short.filter(({ free }) => free[slot]! < 0);
    const excess = lacking.map(({ name }) => [name, formatAmount(name, -state.freeOn(slot, name))] as const);
    return { name: names[slot]!, excess: Object.fromEntries(excess) };
  });
  return slots.length > 0 ? { nodeCount: slots.length, nodes } : undefined;
}

/** A node that is both counts as not ready. Each is undefined if there is no such node. */
export function closedNodes(
  nodes: NodeSet,
  resources: readonly string[],
): { notReady?: ClosedNodes; cordoned?: ClosedNodes } {
  const withFlags = (mask: number, value: number): ClosedNodes | undefined => {
    const slots = nodes.order.filter((slot) => (nodes.flags[slot]! & (mask | VIRTUAL)) === value);
    if (slots.length === 0) return undefined;
    const sum: Amounts = new Map();
    for (const slot of slots) addAmounts(sum, nodes.at(slot)!.allocatable, 1);
    const offered = resources.filter((name) => sum.get(name));
    const allocatable = Object.fromEntries(offered.map((name) => [name, formatAmount(name, sum.get(name)!)]));
    return { nodeCount: slots.length, allocatable };
  };
  return { notReady: withFlags(READY, 0), cordoned: withFlags(READY | CORDONED, READY | CORDONED) };
}

/** Undefined if none of the nodes shares its GPUs. */
export function timeSlicedGpus(nodes: Iterable<NodeInfo>): TimeSliced | undefined {
  let found: TimeSliced | undefined;
  for (const node of nodes) {
    const replicas = Number(labelOf(node, REPLICAS_LABEL));
    if (!(replicas > 1) || node.flags & VIRTUAL) continue;
    const resource = SHARED_RESOURCES.findLast((name) => node.allocatable.get(name));
    if (!resource) continue;
    const shares = Number(node.allocatable.get(resource));
    const sum = ((found ??= {})[resource] ??= { shares: 0, cards: 0 });
    sum.shares += shares;
    // A card that has failed takes its shares with it, and stays in the label.
    sum.cards += Math.min(
      Math.ceil(shares / replicas),
      Math.ceil(Number(labelOf(node, CARDS_LABEL))) || Infinity,
    );
  }
  return found;
}

export function timeSlicedIn(nodes: NodeSet): TimeSliced | undefined {
  if (nodes.label(REPLICAS_LABEL).values.every((replicas) => replicas === '1')) return undefined;
  return timeSlicedGpus(Array.from(nodes.order, (slot) => nodes.at(slot)!));
}

function isNegative(amount: number): boolean {
  return amount < 0;
}
