// Real pods can take the room of assumed ones, and nodes can go. Those assumed pods then need other nodes.
import type { ClusterState } from '../cluster/cluster-state.js';
import type { PodInfo } from '../cluster/pod-info.js';
import { assumeOn, chooseNodes, type NodeCounts, sumOf } from '../fit/assume.js';
import type { Scratch } from '../fit/feasible-nodes.js';
import type { PodSetRequest } from '../fit/filters/filter.js';
import { runFilters } from '../fit/filters/filters.js';
import { labelTestsOf } from '../fit/filters/pod-queries.js';
import { stateFor } from '../fit/nominated-pods.js';
import type { Requirement } from '../kubernetes/objects.js';
import { evictForLostClaims } from './lost-claims.js';

/** Finding nodes for one reservation visits every node. docs/fit.md states what this allows. */
const MAX_NODE_VISITS = 2_000_000;
const VISITS_PER_LABEL_TEST = 3;

/** One reservation's pods, of which `assumed` are on the nodes in `counts`. */
export interface Assumption {
  request: PodSetRequest;
  pod: PodInfo;
  count: number;
  pending?: number;
  domain?: Requirement[];
  awaitsNodes?: boolean;
  mayNotFit?: boolean;
  /** The same for the pod sets of one reservation. */
  reservation?: object;
  counts: NodeCounts;
  assumed: number;
}

/**
 * Takes a fork of `real` with the assumptions in it, oldest first, and gives a state in which all their pods count.
 * Undefined if that is more work than is allowed.
 */
export function withDisplacedPodsMoved(
  state: ClusterState,
  real: ClusterState,
  assumptions: readonly Assumption[],
  scratch: Scratch,
): ClusterState | undefined {
  const evicted = evictFromFullNodes(state, assumptions);
  const withoutClaims = evictForLostClaims(
    state,
    assumptions.map(({ pod }) => pod),
  );
  const displacedOf = (each: Assumption): number =>
    each.count - each.assumed + (evicted.get(each) ?? 0) + (withoutClaims.get(each.pod) ?? 0);
  const displaced = assumptions.filter((each) => displacedOf(each) > 0);
  if (!isAffordable(displaced, real)) return undefined;
  const allFit = displaced
    .map((each) => assumeAnywhere(state, each, displacedOf(each), scratch))
    .every(Boolean);
  // Starting over would let go of nodes that pods can use only once new ones have come.
  if (allFit || assumptions.some(({ awaitsNodes }) => awaitsNodes)) return state;
  if (!isAffordable([...displaced, ...assumptions, ...assumptions], real)) return state;

  // A small pod may sit on the only node that a large one fits. So start over, with those that have the fewest places.
  const repacked = real.fork();
  const places = new Map(
    assumptions.map((each) => [each, runFilters(real, each.request, scratch).feasible.total()]),
  );
  for (const each of assumptions.toSorted((a, b) => places.get(a)! - places.get(b)!)) {
    assumeAnywhere(repacked, each, each.count, scratch);
  }
  return repacked;
}

/** Whether the filters may be run once for each of these. */
function isAffordable(runs: readonly Assumption[], { nodes, pods }: ClusterState): boolean {
  let visits = 0;
  return runs.every(
    ({ request }) =>
      (visits += nodes.size + VISITS_PER_LABEL_TEST * labelTestsOf(request.podSet, pods)) <= MAX_NODE_VISITS,
  );
}

/** Takes assumed pods off the nodes that have too little for them, the newest first. Gives how many of each. */
function evictFromFullNodes(
  state: ClusterState,
  assumptions: readonly Assumption[],
): Map<Assumption, number> {
  const resources = new Set<string>();
  for (const { pod } of assumptions) for (const resource of pod.requests.keys()) resources.add(resource);
  const full = new Set<number>();
  for (const resource of resources) {
    const free = state.free(resource);
    for (let node = 0; node < free.length; node++) if (free[node]! < 0) full.add(node);
  }

  const evicted = new Map<Assumption, number>();
  if (full.size === 0) return evicted;
  for (const each of assumptions.toReversed()) {
    for (const [node, count] of each.counts) {
      if (!full.has(node)) continue;
      const excess = Array.from(each.pod.requests, ([resource, amount]) =>
        Number((amount - 1n - state.freeOn(node, resource)) / amount),
      );
      const gone = Math.min(count, Math.max(...excess));
      if (gone <= 0) continue;
      state.removePod(each.pod, node, gone);
      evicted.set(each, (evicted.get(each) ?? 0) + gone);
    }
  }
  return evicted;
}

/**
 * Tells whether all found a node, are to get new ones, or were promised none. The others still cost: their requests
 * are taken from their nodes together.
 */
function assumeAnywhere(state: ClusterState, each: Assumption, count: number, scratch: Scratch): boolean {
  const { request, pod } = each;
  const left = count - assumeInDomain(state, each, count, scratch);
  if (left === 0 || (each.awaitsNodes && each.domain?.length)) return true;
  const cycle = runFilters(stateFor(state, request), request, scratch);
  const counts = chooseNodes(cycle, left);
  assumeOn(state, pod, counts);
  const unplaced = left - sumOf(counts);
  if (unplaced === 0 || each.awaitsNodes || each.mayNotFit) return true;

  for (const [resource, amount] of pod.requests) {
    const free = state.free(resource).slice();
    let owed = amount * BigInt(unplaced);
    for (const node of cycle.feasible.slots
      .filter((slot) => free[slot]! > 0)
      .sort((a, b) => free[b]! - free[a]!)) {
      const available = state.availableOn(node, resource);
      const taken = available < owed ? available : owed;
      state.charge(node, new Map([[resource, taken]]));
      if ((owed -= taken) === 0n) break;
    }
  }
  return false;
}

/** Gives how many of a gang's pods found a node in their topology domains. */
function assumeInDomain(
  state: ClusterState,
  { request, pod, domain = [] }: Assumption,
  count: number,
  scratch: Scratch,
): number {
  if (domain.length === 0) return 0;
  const isInside = state.nodes.matching(domain);
  const slots = state.nodes.order.filter((slot) => isInside[slot]);
  const counts = chooseNodes(runFilters(stateFor(state, request), request, scratch, slots), count);
  assumeOn(state, pod, counts);
  return sumOf(counts);
}
