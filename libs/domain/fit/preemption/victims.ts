import type { ClusterState } from '../../cluster/cluster-state.js';
import type { PodInfo } from '../../cluster/pod-info.js';
import type { PodsByNode } from '../../cluster/pods-by-node.js';
import type { Amounts } from '../../kubernetes/pod-requests.js';
import { getOrCreate } from '../../lookup.js';
import { compareText } from '../../ordering.js';
import type { Admitted } from '../admission/admitted.js';
import { withoutLowerPriority } from './lower-priority.js';
import { evictableConflicts } from './pods-in-the-way.js';
import { type Need, Reprieve } from './reprieve.js';

/** The pods of one namespace and priority that preemption would evict. */
export interface Victims {
  namespace: string;
  priority: number;
  pods: number;
}

/** By slot, the pods that are put on each node. */
export type Demand = ReadonlyMap<number, readonly { admitted: Admitted; count: number }[]>;

/**
 * The pods that have to go from the nodes in `demand`, for resources, host ports and anti-affinity. `state` is the one
 * that `withoutLowerPriority` was given, with the lower pods in it and without the demand. Pods of several pod sets
 * come to a node in no fixed order, so they count as one pod with all their requests.
 */
export function victimsOf(state: ClusterState, priority: number, demand: Demand): Victims[] {
  if (!state.priorities.hasPodsBelow(priority)) return [];
  const evictions = new Evictions(state, priority);
  for (const [node, all] of demand) {
    const placed = all.filter(({ count }) => count > 0);
    if (placed.length === 1) evictions.makeRoomFor(placed[0]!.admitted)(node, placed[0]!.count);
    else if (placed.length > 1) evictions.makeRoomForAll(node, placed);
  }
  return evictions.victims();
}

/** As `victimsOf`, for one pod set with so many replicas on each of the nodes, by slot. */
export function victimsOfReplicas(
  state: ClusterState,
  admitted: Admitted,
  nodes: Int32Array,
  replicas: Float64Array,
): Victims[] {
  const evictions = new Evictions(state, admitted.priority!);
  const makeRoom = evictions.makeRoomFor(admitted);
  for (let index = 0; index < nodes.length; index++) {
    const node = nodes[index]!;
    if (replicas[node]! > 0) makeRoom(node, replicas[node]!);
  }
  return evictions.victims();
}

/** From a count for each of the groups. The lowest priority comes first. */
export function listVictims({ groups }: PodsByNode, evicted: Float64Array): Victims[] {
  return groups
    .flatMap((group, index) => (evicted[index]! > 0 ? [{ ...group, pods: evicted[index]! }] : []))
    .sort((a, b) => a.priority - b.priority || compareText(a.namespace, b.namespace));
}

type IsInTheWay = (id: number, node: number) => boolean;

class Evictions {
  private readonly pods: PodsByNode;
  private readonly evicted: Float64Array;
  private readonly conflicts = new Map<Admitted, IsInTheWay | null>();
  private readonly makers = new Map<Admitted, (node: number, replicas: number) => void>();

  constructor(
    private readonly state: ClusterState,
    private readonly priority: number,
  ) {
    this.pods = state.priorities.byNode();
    this.evicted = new Float64Array(this.pods.groups.length);
  }

  makeRoomFor(admitted: Admitted): (node: number, replicas: number) => void {
    return getOrCreate(this.makers, admitted, () => {
      const reprieve = this.reprieveFor(admitted.resources.requests);
      const isInTheWay = this.conflictsWith(admitted) ?? undefined;
      return (node, replicas) => reprieve.evictFor(node, replicas, isInTheWay);
    });
  }

  makeRoomForAll(node: number, placed: readonly { admitted: Admitted; count: number }[]): void {
    const sum: Amounts = new Map();
    for (const { admitted, count } of placed) {
      for (const [resource, each] of admitted.resources.requests)
        sum.set(resource, (sum.get(resource) ?? 0n) + each * BigInt(count));
    }
    const tests = placed.flatMap(({ admitted }) => this.conflictsWith(admitted) ?? []);
    this.reprieveFor(sum).evictFor(node, 1, (id) => tests.some((isInTheWay) => isInTheWay(id, node)));
  }

  victims(): Victims[] {
    return listVictims(this.pods, this.evicted);
  }

  private reprieveFor(requests: Amounts): Reprieve {
    const { state, priority, pods } = this;
    const without = withoutLowerPriority(state, priority);
    const needs = Array.from(requests, ([resource, each]): Need => ({
      each: Number(each),
      freeNow: state.free(resource),
      freeWithout: without.free(resource),
      requests: pods.requestsOf(resource),
    }));
    return new Reprieve(pods, priority, needs, this.evicted);
  }

  /** Null if no pod is in the way. Anti-affinity does not bind a node that lacks its topology key. */
  private conflictsWith(admitted: Admitted): IsInTheWay | null {
    return getOrCreate(this.conflicts, admitted, () => {
      const { state, pods } = this;
      const domainsOf = new Map<PodInfo, (Int32Array | undefined)[]>();
      for (const { pod, topologyKey } of evictableConflicts(state, this.priority, admitted.podSet)) {
        const codes = topologyKey === undefined ? undefined : state.nodes.label(topologyKey).codes;
        getOrCreate(domainsOf, pod, () => []).push(codes);
      }
      if (domainsOf.size === 0) return null;
      return (id, node) =>
        domainsOf.get(pods.pods[id]!)?.some((codes) => !codes || codes[node]! >= 0) ?? false;
    });
  }
}
