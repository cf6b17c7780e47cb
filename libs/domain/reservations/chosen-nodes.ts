// What is left of the nodes that were chosen for a reservation when its room was granted.
import type { ClusterState } from '../cluster/cluster-state.js';
import type { PodQuery } from '../cluster/pod-census.js';
import { type NodeCounts, sumOf } from '../fit/assume.js';
import { countReplicas } from '../fit/counting/count.js';
import type { Scratch } from '../fit/feasible-nodes.js';
import type { PodSetRequest } from '../fit/filters/filter.js';
import { runFilters } from '../fit/filters/filters.js';
import { RUNNING, selectedBy } from '../fit/filters/pod-queries.js';
import { TermSelector } from '../workload/pod-terms.js';
import { RESERVATION_LABEL } from './reservation.js';
import type { ReservedPods } from './reserved-pods.js';

/** A pod that is bound to a chosen node takes a place there. One that is bound elsewhere takes the least likely place. */
export function stillToBind(state: ClusterState, { nodes = [], count, podSet }: ReservedPods): NodeCounts {
  const id = podSet.labels[RESERVATION_LABEL];
  const bound = id === undefined ? undefined : state.pods.count(labelledWith(id)).under(RUNNING);
  const chosen: NodeCounts = new Map();
  let left = count;
  for (const [name, replicas] of nodes) {
    const slot = state.nodes.find(name);
    const waiting = Math.min(left, replicas - (slot === undefined ? 0 : (bound?.get(slot) ?? 0)));
    if (waiting <= 0) continue;
    if (slot !== undefined) chosen.set(slot, waiting);
    left -= waiting;
  }
  return chosen;
}

/** In any namespace. */
function labelledWith(id: string): PodQuery {
  const term = { labelSelector: { matchLabels: { [RESERVATION_LABEL]: id } }, namespaceSelector: {} };
  return selectedBy({ selector: new TermSelector(term, '', true) });
}

/** Takes out the nodes that the rules no longer allow. Their resources are not looked at. */
export function dropInfeasible(
  state: ClusterState,
  chosen: NodeCounts,
  request: PodSetRequest,
  scratch: Scratch,
): { dependsOnLoad: boolean } {
  if (chosen.size === 0) return { dependsOnLoad: false };
  const rulesAlone = { ...request, resources: { ...request.resources, requests: new Map<string, bigint>() } };
  const cycle = runFilters(state, rulesAlone, scratch, [...chosen.keys()]);
  const { feasible } = cycle;
  for (const slot of chosen.keys()) if (feasible.replicas[slot] === 0) chosen.delete(slot);

  // A skew is no one node's fault, so all of them go.
  if (request.podSet.spread.length > 0) {
    const cause = feasible.cause('chosen');
    for (const [slot, replicas] of chosen) feasible.cap(slot, replicas, cause);
    if (countReplicas(cycle).replicas < sumOf(chosen)) chosen.clear();
  }
  return { dependsOnLoad: cycle.firstReplicaChose };
}
