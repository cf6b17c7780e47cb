import type { ClusterState } from '../cluster/cluster-state.js';
import { type WorkloadPods, WorkloadTally } from '../pending/workload-tally.js';

/** What occupies a node, by workload. */
export function podsOnNode(state: ClusterState, slot: number): Omit<WorkloadPods, 'reasons'>[] {
  const tally = new WorkloadTally();
  for (const { pod, counts } of state.pods.all()) {
    const count = counts.get(slot);
    if (count) tally.add(pod, count);
  }
  return tally.list().map(({ reasons, ...pods }) => pods);
}
