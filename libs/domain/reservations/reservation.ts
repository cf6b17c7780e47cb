import type { WorkloadTemplate } from '../workload/pod-template.js';
import { prepareWorkload, type Workload } from '../workload/workload.js';
import type { Residents } from '../cluster/node-columns.js';

/** Pods that carry this label, with a reservation's id as its value, take up that reservation's room. */
export const RESERVATION_LABEL = 'fleetgauge/reservation';

/**
 * The workload as its pods will be, with the reservation's label. Unless its own rules select on that label, it keeps
 * the key of the bare workload, so that fit knows reservations of one workload for the same and subtracts exactly.
 */
export function reservedWorkload(template: WorkloadTemplate, id: string): Workload {
  const { [RESERVATION_LABEL]: earlier, ...labels } = template.labels ?? {};
  const workload = prepareWorkload({ ...template, labels: { ...labels, [RESERVATION_LABEL]: id } });
  const rules = JSON.stringify([workload.affinity, workload.antiAffinity, workload.spread]);
  return rules.includes(RESERVATION_LABEL)
    ? workload
    : { ...workload, key: prepareWorkload({ ...template, labels }).key };
}

/** How many bound pods carry each reservation's label. */
export function boundByReservation(residents: readonly Residents[]): Map<string, number> {
  const bound = new Map<string, number>();
  for (const { labels, counts, terminating } of residents) {
    const id = labels[RESERVATION_LABEL];
    // A terminating pod's replacement is counted; counting both would let the room go too early.
    if (id === undefined || terminating) continue;
    bound.set(
      id,
      counts.reduce((sum, count) => sum + count, bound.get(id) ?? 0),
    );
  }
  return bound;
}
