import { labelOf, type NodeInfo } from '../cluster/node-info.js';
import type { NodeSet } from '../cluster/node-set.js';
import { satisfies } from '../kubernetes/label-selector.js';
import type { Labels, Requirement, ResourceList, Taint } from '../kubernetes/objects.js';
import type { Amounts } from '../kubernetes/pod-requests.js';

export const POOL_SOURCES = ['declared', 'karpenter', 'cluster-autoscaler'] as const;

/** In a limit, this counts the nodes themselves, as it does in Karpenter's. */
export const NODES = 'nodes';

/** Nodes that an autoscaler adds to, whichever source tells of them. */
export interface NodePool {
  name: string;
  source: (typeof POOL_SOURCES)[number];
  /** The slots of its nodes. */
  members: number[];
  /** How many nodes count against its limit now. */
  size: number;
  /** Nodes that have been asked for and have not registered. */
  onTheirWay: number;
  maxNodes?: number;
  limits?: ResourceList;
  /** What the capacity of new nodes may add up to. Each node is charged to the first of these that has room for it. */
  allowances: Amounts[];
  /** What a new node may be like. A copy of a live node has `copyOf`. */
  shapes: NodeInfo[];
  /** What its declaration says a new node is like. */
  template?: NodeInfo;
  /** Its nodes that may still be starting, as they will be. */
  starting?: NodeInfo[];
  /** It picks a shape to suit the pods, and may pick one that it does not run now. */
  choosesShape?: boolean;
  // Every new node has these three, whatever its shape.
  labels?: Labels;
  taints?: Taint[];
  requirements?: Requirement[];
  /** A node has these until it has started. */
  startupTaints?: Taint[];
  /** The names of the discovered pools that this declared one takes the place of. */
  replaces?: string[];
  /** Why it adds no nodes now. */
  paused?: string;
  /** What its figures depend on, for every answer that uses them. */
  notes: string[];
}

/** The nodes to look for pools among. */
export interface PoolNodes {
  nodes: NodeSet;
  /** In a simulation: the nodes that match are gone, and no new one can be made that would match. */
  lost?: readonly Requirement[];
}

export function nodesAllowed(count: number): Amounts {
  return new Map([[NODES, BigInt(Math.max(0, count))]]);
}

/** How many of these nodes are not lost. */
export function survivors(members: readonly number[], { nodes, lost }: PoolNodes): number[] {
  const isLost = lost && nodes.matching(lost);
  return members.filter((slot) => !isLost?.[slot]);
}

/** False for a node from before the requirements were edited. A label that it lacks, a new node would be given. */
export function mayLaunchLike(node: NodeInfo, requirements: readonly Requirement[] = []): boolean {
  return requirements.every((each) => {
    const value = labelOf(node, each.key);
    return value === undefined || satisfies(each, value);
  });
}

export function chargeOf({ capacity }: NodeInfo, resource: string): bigint {
  return resource === NODES ? 1n : (capacity.get(resource) ?? 0n);
}

/** How many nodes of the shape an allowance covers. Infinity if it limits nothing that the shape has. */
export function nodesWithin(allowance: Amounts, shape: NodeInfo): number {
  let nodes = Infinity;
  for (const [resource, left] of allowance) {
    const each = chargeOf(shape, resource);
    if (left < 0n) return 0;
    if (each > 0n) nodes = Math.min(nodes, Number(left / each));
  }
  return nodes;
}

export function isAtLimit({ allowances }: NodePool): boolean {
  const isUsedUp = (allowance: Amounts): boolean =>
    [NODES, 'cpu', 'memory'].some((resource) => (allowance.get(resource) ?? 1n) <= 0n);
  return allowances.every(isUsedUp);
}
