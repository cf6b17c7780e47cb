import { canonicalJson } from '#domain/ordering.js';
import type { ClusterReplica } from '#domain/replica/cluster-replica.js';
import { drain, type Draining, type DrainRules, drainRulesOf } from '#domain/reservations/drain.js';
import { type Progress, progressOf, type StoredReservation } from '#domain/reservations/reservation.js';
import type { OpenReservation } from '#store/repositories/summaries.js';
import type { TimeSlice } from '../time-slice.js';

/** A worker's part in reservations. It reads a reservation's workload once, when there are first pods to match with it. */
export class Drainer {
  private readonly rules = new WeakMap<ClusterReplica, Map<string, DrainRules>>();

  constructor(private readonly find: (ids: string[]) => Promise<StoredReservation[]>) {}

  /** Gives the progress that has changed, by id. */
  async drain(
    replica: ClusterReplica,
    open: readonly OpenReservation[],
    slice: TimeSlice,
  ): Promise<Map<string, Progress>> {
    const changed = new Map<string, Progress>();
    if (!replica.stateView) return changed;
    const { state, ledger } = replica.stateView;
    const affected = open.filter(
      ({ id, hasSelector, progress }) =>
        hasSelector || progress?.pending.some(Boolean) || ledger!.podsLabelledFor(id).length > 0,
    );
    const known = await this.rulesOf(replica, affected, slice);

    const draining: Draining[] = [];
    for (const each of affected) {
      const rules = known.get(each.id);
      if (!rules) continue;
      const { selector } = rules.matcher;
      const pods = each.hasSelector
        ? selector.candidatesIn(state.pods).flatMap(({ pod }) => (selector.selects(pod) ? [pod] : []))
        : ledger!.podsLabelledFor(each.id);
      draining.push({ rules, progress: progressOf(each), pods });
      await slice.pause();
    }
    (await slice.run(drain(state, draining))).forEach((after, index) => {
      const { rules, progress: before } = draining[index]!;
      if (canonicalJson(after) !== canonicalJson(before)) changed.set(rules.id, after);
    });
    return changed;
  }

  /** Without those that have been released meanwhile. */
  private async rulesOf(
    replica: ClusterReplica,
    reservations: readonly OpenReservation[],
    slice: TimeSlice,
  ): Promise<Map<string, DrainRules>> {
    const [before, rules] = [this.rules.get(replica), new Map<string, DrainRules>()];
    const missing: string[] = [];
    for (const { id } of reservations) {
      const known = before?.get(id);
      if (known) rules.set(id, known);
      else missing.push(id);
    }
    for (const record of missing.length > 0 ? await this.find(missing) : []) {
      rules.set(record.id, drainRulesOf(record));
      await slice.pause();
    }
    this.rules.set(replica, rules);
    return rules;
  }
}
