/** What some pods want of one resource, beside all that may come to their nodes. */
export interface Contest {
  /** By slot. */
  free: Float64Array;
  /** What one of the pods takes. */
  each: number;
  /** The most that is taken before the last of them is bound. */
  demand: number;
}

/**
 * Whether one of the nodes keeps room for a pod, wherever the others go. To close a node, they must take enough of some
 * resource to leave less than the pod needs, and the cheapest nodes to close are those with the least to spare.
 *
 * A pod of 2 CPU has nodes with 3, 4 and 8 free, and others take 6 CPU. Closing the nodes takes over 1, 2 and 6. The
 * others can close the first two, and not the third as well.
 */
export function cannotAllBeClosed(slots: ArrayLike<number>, contests: readonly Contest[]): boolean {
  let closed = 0;
  for (const { free, each, demand } of contests) {
    const costs = Float64Array.from(slots, (node) => Math.max(0, free[node]! - each + 1)).sort();
    for (let [at, left] = [0, demand]; at < costs.length && (left -= costs[at]!) >= 0; at++) closed++;
  }
  return closed < slots.length;
}
