import type { WorkloadFit } from '#domain/fit/copies.js';

const MAX_MEBIBYTES = 8;
const FIELDS = ['assignment', 'nodeAffinity'] as const;

/** A merged node affinity can be far larger than its request, and one answer repeats it for every cluster. */
export class AffinityBudget {
  private bytesLeft = MAX_MEBIBYTES * 1024 * 1024;

  /** Gives the item as it is, or once the budget is spent without its affinities and with a note. */
  apply<Item extends Partial<Pick<WorkloadFit, (typeof FIELDS)[number] | 'notEvaluated'>>>(item: Item): Item {
    let kept = item;
    for (const field of FIELDS) {
      if (!item[field]) continue;
      if (this.bytesLeft > 0) this.bytesLeft -= JSON.stringify(item[field]).length;
      else {
        const note = `${field} is left out: the answer already holds ${MAX_MEBIBYTES} MiB of them, so ask about fewer clusters`;
        kept = { ...kept, [field]: undefined, notEvaluated: [...(kept.notEvaluated ?? []), note] };
      }
    }
    return kept;
  }
}
