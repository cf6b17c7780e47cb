import { addAmounts, type Amounts } from '#domain/kubernetes/pod-requests.js';
import { getOrCreate } from '#domain/lookup.js';
import { heldBy } from '#domain/reservations/held-amounts.js';
import type { ReservationRecord } from '#store/repositories/reservations.js';

export interface Reserved {
  amounts: Amounts;
  /** When the first of the reservations expires. */
  until: number;
}

const NOTHING: Reserved = { amounts: new Map(), until: Infinity };

/** What each cluster's reservations still hold. */
export class ReservedAmounts {
  private readonly byCluster = new Map<string, Set<ReservationRecord>>();
  private readonly sums = new Map<string, Reserved>();

  replace(before: ReservationRecord | undefined, after: ReservationRecord | undefined): void {
    if (before) {
      const records = this.byCluster.get(before.cluster);
      if (records?.delete(before) && records.size === 0) this.byCluster.delete(before.cluster);
      this.sums.delete(before.cluster);
    }
    if (after && after.bound < after.replicas) {
      getOrCreate(this.byCluster, after.cluster, () => new Set()).add(after);
      this.sums.delete(after.cluster);
    }
  }

  /** It is the same object for as long as nothing has changed or expired. */
  in(cluster: string, now: number): Reserved {
    const records = this.byCluster.get(cluster);
    if (!records) return NOTHING;
    const known = this.sums.get(cluster);
    if (known && now < known.until) return known;
    const sum: Reserved = { amounts: new Map(), until: Infinity };
    for (const record of records) {
      if (record.expiresAt.getTime() <= now) continue;
      addAmounts(sum.amounts, heldBy(record), 1);
      sum.until = Math.min(sum.until, record.expiresAt.getTime());
    }
    this.sums.set(cluster, sum);
    return sum;
  }

  clear(): void {
    this.byCluster.clear();
    this.sums.clear();
  }
}
