import type { ClusterState } from '../cluster/cluster-state.js';
import { countReplicas } from '../fit/counting/count.js';
import type { Scratch } from '../fit/feasible-nodes.js';
import { runFilters } from '../fit/filters/filters.js';
import { nodeReasons } from '../fit/reasons.js';
import { type WorkloadPods, WorkloadTally } from '../pending/workload-tally.js';
import type { Steps } from '../steps.js';
import type { Displaced } from './displaced.js';

export interface Outcome {
  rebound: number;
  stranded: WorkloadPods[];
}

/** `state` has the pods that were bound again. */
export function* outcomeOf(
  displaced: readonly Displaced[],
  state: ClusterState,
  scratch: Scratch,
): Steps<Outcome> {
  const stranded = new WorkloadTally();
  let rebound = 0;
  for (const each of displaced) {
    rebound += each.count - each.missing;
    if (each.missing === 0) continue;
    stranded.add(each.pod, each.missing, () => {
      const { refusals } = each.request.resources;
      if (refusals.length > 0) return refusals;
      const cycle = runFilters(state, each.request, scratch);
      countReplicas(cycle);
      return nodeReasons(cycle);
    });
    yield;
  }
  return { rebound, stranded: stranded.list() };
}
