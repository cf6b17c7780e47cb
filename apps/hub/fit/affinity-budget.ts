import type { Fit } from '#domain/fit/fit.js';

const MAX_MEBIBYTES = 8;
const LEFT_OUT = `nodeAffinity is left out: the answer already holds ${MAX_MEBIBYTES} MiB of them, so ask about fewer clusters`;

/** A merged node affinity can be far larger than its request, and one answer repeats it for every cluster. */
export class AffinityBudget {
  private bytesLeft = MAX_MEBIBYTES * 1024 * 1024;

  /** Gives the item as it is, or once the budget is spent without its affinity and with a note. */
  apply<Item extends Partial<Pick<Fit, 'nodeAffinity' | 'notEvaluated'>>>(item: Item): Item {
    if (!item.nodeAffinity) return item;
    if (this.bytesLeft <= 0) {
      return { ...item, nodeAffinity: undefined, notEvaluated: [...(item.notEvaluated ?? []), LEFT_OUT] };
    }
    this.bytesLeft -= JSON.stringify(item.nodeAffinity).length;
    return item;
  }
}
