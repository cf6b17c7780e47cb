// What is left of the nodes that were chosen for a reservation when its room was granted.
import type { ClusterState } from '../cluster/cluster-state.js';
import type { PodQuery } from '../cluster/pod-census.js';
import { type NodeCounts, sumOf } from '../fit/assume.js';
import { countReplicas } from '../fit/counting/count.js';
import type { Scratch } from '../fit/feasible-nodes.js';
import type { PodSetRequest } from '../fit/filters/filter.js';
import { NODE_FILTERS, runFilters } from '../fit/filters/filters.js';
import { RUNNING } from '../fit/filters/pod-queries.js';
import { podSetsIn } from './pod-matcher.js';
import type { ReservedPods } from './reserved-pods.js';

/** A pod that is bound to a chosen node takes a place there. One that is bound elsewhere takes the least likely place. */
export function stillToBind(state: ClusterState, { nodes = [], count, own }: ReservedPods): NodeCounts {
  const bound = own && state.pods.count(podsOf(own)).under(RUNNING);
  const before = new Map(own?.before);
  const chosen: NodeCounts = new Map();
  let left = count;
  for (const [name, replicas] of nodes) {
    const slot = state.nodes.find(name);
    const there = slot === undefined ? 0 : (bound?.get(slot) ?? 0);
    const waiting = Math.min(left, replicas - Math.max(0, there - (before.get(name) ?? 0)));
    if (waiting <= 0) continue;
    if (slot !== undefined) chosen.set(slot, waiting);
    left -= waiting;
  }
  return chosen;
}

function podsOf(own: NonNullable<ReservedPods['own']>): PodQuery {
  const { matcher, index } = own;
  return {
    identity: own,
    candidatesIn: (layer) => matcher.selector.candidatesIn(layer),
    headingsOf: (pod) =>
      !pod.terminating && matcher.selector.selects(pod) && podSetsIn(matcher.matchOf(pod)).includes(index)
        ? [RUNNING]
        : [],
  };
}

/**
 * Takes out the nodes that the rules no longer allow. Their resources are not looked at. For pods that await new nodes,
 * nor are the rules between pods, which may hold only once those have come.
 */
export function dropInfeasible(
  state: ClusterState,
  chosen: NodeCounts,
  request: PodSetRequest,
  scratch: Scratch,
  awaitsNodes = false,
): { dependsOnLoad: boolean } {
  if (chosen.size === 0) return { dependsOnLoad: false };
  const rulesAlone = { ...request, resources: { ...request.resources, requests: new Map<string, bigint>() } };
  const cycle = runFilters(
    state,
    rulesAlone,
    scratch,
    [...chosen.keys()],
    awaitsNodes ? NODE_FILTERS : undefined,
  );
  const { feasible } = cycle;
  for (const slot of chosen.keys()) if (feasible.replicas[slot] === 0) chosen.delete(slot);

  // A skew is no one node's fault, so all of them go.
  if (request.podSet.spread.length > 0 && !awaitsNodes) {
    const cause = feasible.cause('chosen');
    for (const [slot, replicas] of chosen) feasible.cap(slot, replicas, cause);
    if (countReplicas(cycle).replicas < sumOf(chosen)) chosen.clear();
  }
  return { dependsOnLoad: cycle.firstReplicaChose };
}
