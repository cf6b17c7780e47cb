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
    selector.requirements?.some(({ key }) => key === RESERVATION_LABEL),
  );
  return { podSets: [selectsOnIt ? podSet : { ...podSet, key: preparePodSet({ ...template, labels }).key }] };
}
