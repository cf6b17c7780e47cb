import type { PodSet } from '../workload/pod-set.js';

/** How many of a pod set's replicas are assumed on each node, the most likely node first. This is stored data. */
export type AssumedNodes = [nodeName: string, count: number][];

/** Replicas that have been promised room and are not yet bound. The same object stands for the same promise. */
export interface ReservedPods {
  podSet: PodSet;
  count: number;
  nodeGroup?: string;
  /** Chosen when the room was granted. Absent for a reservation of stored format 1. */
  nodes?: AssumedNodes;
}

/** How many of the newest reservations are for this very pod set, in the same node group. */
export function countOwn(reserved: readonly ReservedPods[], podSet: PodSet, nodeGroup?: string): number {
  const other = reserved.findLastIndex(
    (each) => each.nodeGroup !== nodeGroup || each.podSet.key() !== podSet.key(),
  );
  return reserved.length - 1 - other;
}
