import type { ClusterState } from '../cluster/cluster-state.js';
import { LabelMatcher } from '../kubernetes/label-matcher.js';
import { preparePodSet } from '../workload/pod-set.js';
import type { WorkloadTemplate } from '../workload/pod-template.js';
import type { Workload } from '../workload/workload.js';

/** Pods that carry this label, with a reservation's id as its value, take up that reservation's room. */
export const RESERVATION_LABEL = 'fleetgauge/reservation';

/**
 * The workload as its pods will be, with the reservation's label. Unless its own rules select on that label, it keeps
 * the key of the bare workload, so that fit knows reservations of one workload for the same and subtracts exactly.
 */
export function reservedWorkload(template: WorkloadTemplate, id: string): Workload {
  const { [RESERVATION_LABEL]: earlier, ...labels } = template.labels ?? {};
  const podSet = preparePodSet({ ...template, labels: { ...labels, [RESERVATION_LABEL]: id } });
  const selectsOnIt = [...podSet.affinity, ...podSet.antiAffinity, ...podSet.spread].some(({ selector }) =>
    selector.labels?.rules.some(({ key }) => key === RESERVATION_LABEL),
  );
  return { podSets: [selectsOnIt ? podSet : { ...podSet, key: preparePodSet({ ...template, labels }).key }] };
}

/** How many bound pods carry the label of each of these reservations. Those with none are left out. */
export function boundByReservation({ pods, nodes }: ClusterState, ids: string[]): Map<string, number> {
  const bound = new Map<string, number>();
  const labelled = LabelMatcher.of([{ key: RESERVATION_LABEL, operator: 'In', values: ids }]);
  for (const { pod, counts } of pods.select(labelled, () => true)) {
    // A terminating pod's replacement is counted; counting both would let the room go too early.
    if (pod.terminating) continue;
    const id = pod.labels[RESERVATION_LABEL]!;
    for (const [node, count] of counts) if (nodes.at(node)) bound.set(id, (bound.get(id) ?? 0) + count);
  }
  return bound;
}
