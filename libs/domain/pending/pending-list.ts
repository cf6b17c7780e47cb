import type { ClusterState } from '../cluster/cluster-state.js';
import type { PodInfo } from '../cluster/pod-info.js';
import { WorkloadTally, type WorkloadPods } from './workload-tally.js';

export interface PendingList {
  items: WorkloadPods[];
  /** Pods that the scheduler may not try yet. Their reasons are their gates. */
  gated: WorkloadPods[];
  warnings: string[];
}

const NOT_TRIED = 'no scheduler has given a reason yet';

/** A cluster's unbound pods, by workload. */
export function pendingList(state: ClusterState): PendingList {
  const [waiting, gated] = [new WorkloadTally(), new WorkloadTally()];
  const areReported = state.capabilities.includes('podScheduling');
  let unexplained = 0;
  for (const { pod, count } of state.pods.unbound()) {
    const { gates, reasons = areReported ? [NOT_TRIED] : [] } = pod.unscheduled ?? {};
    if (gates) gated.add(pod, count, () => gates.map((gate) => `scheduling gate ${gate}`));
    else waiting.add(pod, count, () => [...reasons, ...nomination(pod)]);
    if (!areReported && !pod.unscheduled) unexplained += count;
  }
  const gap = "The cluster's agent does not report the scheduler's reasons, nor which pods are gated.";
  return { items: waiting.list(), gated: gated.list(), warnings: unexplained > 0 ? [gap] : [] };
}

function nomination({ nominatedNodeName }: PodInfo): string[] {
  return nominatedNodeName ? ['nominated to a node, where it waits for preempted pods to end'] : [];
}
