import { getOrCreate } from '#domain/lookup.js';
import { podSetCountOf } from '#domain/reservations/reserved-workload.js';
import type { Steps } from '#domain/steps.js';
import type { ReservationRecord } from '#store/repositories/reservations.js';
import { HttpProblem } from '../http/problem.js';

const LARGE_FROM_KIBIBYTES = 16;
const MAX_MEBIBYTES = 32;
const MAX_BYTES = MAX_MEBIBYTES * 1024 * 1024;
const LIMIT = `reserved workloads of more than ${LARGE_FROM_KIBIBYTES} KiB a pod set may have ${MAX_MEBIBYTES} MiB in all`;

type Stored = Pick<ReservationRecord, 'workload' | 'expiresAt'>;

/**
 * Every api process keeps each reservation's workload in memory. Ordinary ones are small and not counted here, so a
 * caller that uses up this budget does not keep them out.
 */
export class WorkloadBudget {
  private readonly sizes = new WeakMap<object, number>();

  /** Refuses if so many more reservations of the workload would pass the limit. */
  *check(workload: Stored['workload'], reservations: number, stored: Iterable<Stored>, now: number): Steps {
    let bytes = this.countedSize(workload) * reservations;
    if (bytes === 0) return;
    if (bytes > MAX_BYTES)
      throw new HttpProblem(413, `${LIMIT}: reserve in fewer than ${reservations} clusters`);
    for (const each of stored) {
      if (each.expiresAt.getTime() > now) bytes += this.countedSize(each.workload);
      if (bytes > MAX_BYTES)
        throw new HttpProblem(429, `${LIMIT}, and others have them`, { retryAfterSeconds: 5 });
      yield;
    }
  }

  private countedSize(workload: Stored['workload']): number {
    const size = getOrCreate(this.sizes, workload, () => JSON.stringify(workload).length);
    return size > LARGE_FROM_KIBIBYTES * 1024 * podSetCountOf(workload) ? size : 0;
  }
}
