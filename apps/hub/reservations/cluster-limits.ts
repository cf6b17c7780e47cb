import type { ExistingPods } from '#domain/cluster/existing-pods.js';
import { podSelectorOf } from '#domain/reservations/pod-matcher.js';
import { total } from '#domain/reservations/reservation.js';
import { podSetCountOf } from '#domain/reservations/reserved-workload.js';
import type { ReservationRecord } from '#store/repositories/reservations.js';
import { HttpProblem } from '../http/problem.js';

/** Every fit in a cluster goes through them all. */
const MAX_POD_SETS = 1000;
// With every change to a cluster, a worker counts the pods of each selector, and compares it with the older ones.
const MAX_SELECTORS = 250;
const MAX_LABEL_TESTS = 100_000;

type Terms = Pick<ReservationRecord, 'id' | 'cluster' | 'workload' | 'selector'>;

/** Refuses a reservation that would make a cluster's too much work. */
export function checkClusterLimits(
  added: Terms,
  earlier: readonly ReservationRecord[],
  pods: ExistingPods,
): void {
  const refuse = (detail: string): never => {
    throw new HttpProblem(429, `"${added.cluster}" ${detail}`, { retryAfterSeconds: 5 });
  };
  const holding = earlier.filter(({ bound, replicas }) => bound < replicas);
  if (total([added, ...holding].map(({ workload }) => podSetCountOf(workload))) > MAX_POD_SETS)
    refuse(`may have ${MAX_POD_SETS} reservations that hold room, and a gang counts once for each pod set`);
  if (!added.selector) return;

  const others = earlier.filter(({ selector }) => selector);
  if (others.length >= MAX_SELECTORS)
    refuse(`has ${MAX_SELECTORS} reservations with a selector, which is the limit: use podLabels`);
  const testsOf = (each: Terms): number => podSelectorOf(each).costIn(pods) * podSetCountOf(each.workload);
  if (total([added, ...others].map(testsOf)) > MAX_LABEL_TESTS)
    refuse(
      `would have reservations whose selectors test more than ${MAX_LABEL_TESTS} pod labels: use podLabels`,
    );
}
