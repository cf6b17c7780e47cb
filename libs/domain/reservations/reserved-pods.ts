import type { Requirement } from '../kubernetes/objects.js';
import type { PodSet } from '../workload/pod-set.js';
import { PodMatcher } from './pod-matcher.js';
import { podCountsOf, progressOf, type StoredReservation } from './reservation.js';
import { reservedWorkload } from './reserved-workload.js';

/** How many of a pod set's replicas are assumed on each node, the most likely node first. This is stored data. */
export type AssumedNodes = [nodeName: string, count: number][];

/** Replicas that have been promised room and are not yet bound. The same object stands for the same promise. */
export interface ReservedPods {
  podSet: PodSet;
  count: number;
  /** Those of them that exist, and so are charged to their namespace's quotas already. */
  pending?: number;
  nodeGroup?: string;
  /** Those that find no node are to get new ones. */
  awaitsNodes?: boolean;
  /** Another scheduler has sent them, unchecked. Those that find no node will stay pending, and take no room. */
  mayNotFit?: boolean;
  /** Chosen when the room was granted. Absent for a reservation of stored format 1. */
  nodes?: AssumedNodes;
  /** For a pod set of a gang: what the nodes of its topology domains meet. */
  domain?: Requirement[];
  /** Finds its pods that are bound. `before` were on its nodes at the grant, and are not its own. */
  own?: { matcher: PodMatcher; index: number; before?: AssumedNodes };
}

/** One for each pod set that still has pods to bind. */
export function reservedPodsOf(reservation: StoredReservation): ReservedPods[] {
  const { nodeGroup, assumedNodes, atGrant } = reservation;
  const { podSets, together } = reservedWorkload(reservation);
  const [reserved, { bound, pending }] = [podCountsOf(reservation), progressOf(reservation)];
  const matcher = new PodMatcher(reservation, podSets);
  const isGang = podSets.length > 1 || together !== undefined;
  const domainOf = (index: number): Requirement[] =>
    Object.entries(atGrant?.domains?.[index] ?? {}).map(([key, values]) => ({ key, operator: 'In', values }));
  return podSets
    .map((podSet, index) => ({
      podSet,
      count: reserved[index]! - bound[index]!,
      pending: pending[index],
      nodeGroup: nodeGroup ?? undefined,
      awaitsNodes: atGrant?.onNewNodes !== undefined,
      nodes: assumedNodes?.[index],
      domain: isGang ? domainOf(index) : undefined,
      own: { matcher, index, before: atGrant?.baseline?.onNodes[index] },
    }))
    .filter(({ count }) => count > 0);
}

/** How many of the newest reservations are for this very pod set, in the same node group. A gang's cannot go just anywhere. */
export function countOwn(reserved: readonly ReservedPods[], podSet: PodSet, nodeGroup?: string): number {
  const other = reserved.findLastIndex(
    (each) => each.nodeGroup !== nodeGroup || each.domain !== undefined || each.podSet.key() !== podSet.key(),
  );
  return reserved.length - 1 - other;
}
