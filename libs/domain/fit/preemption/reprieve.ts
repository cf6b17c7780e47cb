import type { PodsByNode } from '../../cluster/pods-by-node.js';

/** A resource that the replicas request. */
export interface Need {
  /** What one replica takes. */
  each: number;
  /** By slot: what is free now, and what would be without every pod that could be evicted. */
  freeNow: Float64Array;
  freeWithout: Float64Array;
  /** By the id of a running pod. */
  requests: readonly number[];
}

/**
 * Finds which pods of a node outlast so many replicas. For each replica in turn kube-scheduler takes away every pod of
 * lower priority, and then reprieves those that still fit, the most important first. So a pod stays only if it fits
 * at every one of those turns, beside the more important pods that are still there at that turn.
 *
 * This goes pod by pod and not turn by turn, which lets it stop at the last pod that could stay. It keeps the room at
 * the tight turns: the last, and each one before an eviction. Turns are counted back from the last, which is turn 0.
 *
 * Two replicas of 4 CPU come to a node of 10 CPU, which has pods of 5, 2 and 1 in order of importance:
 *
 *     pod   room at turn 0   room at turn 1
 *           2                6
 *     5     2, too little    6, then 1        evicted by the last replica
 *     2     2                1, too little    evicted by the first, although it would fit in the end
 *     1     2, then 1        1, then 0        stays
 */
export class Reprieve {
  /** The tight turns, in rising order, and for each the room in every resource that is short. */
  private turns = new Float64Array(16);
  private room = new Float64Array(0);
  private length = 0;
  private readonly short: Need[];
  private width = 0;
  /** The least room at any turn. A pod that asks for more cannot stay. */
  private readonly least: Float64Array;

  /** `evicted` is where the victims are added up, by group. */
  constructor(
    private readonly pods: PodsByNode,
    private readonly priority: number,
    private readonly needs: readonly Need[],
    private readonly evicted: Float64Array,
  ) {
    this.short = [...needs];
    this.least = new Float64Array(needs.length);
    this.room = new Float64Array(this.turns.length * needs.length);
  }

  /** `isInTheWay` tells the pods that have to go whatever room there is. */
  evictFor(node: number, replicas: number, isInTheWay?: (id: number, node: number) => boolean): void {
    const { pods, evicted } = this;
    this.start(node, replicas);
    if (this.width === 0 && !isInTheWay) return;
    const pairs = pods.on(node);
    const first = pods.firstBelow(pairs, this.priority);
    const { groupOf } = pods;
    // Most pods are ruled out by one resource, without a call.
    const requests = this.short[0]!.requests;
    let most = this.width > 0 ? this.least[0]! : Infinity;
    let next = first;
    for (let at = first; at < pairs.length; at += 2) {
      const id = pairs[at]!;
      evicted[groupOf[id]!]! += pairs[at + 1]!;
      if (requests[id]! > most || !this.mayStay(id)) continue;
      for (; next <= at; next += 2) {
        const other = pairs[next]!;
        if (isInTheWay?.(other, node)) continue;
        for (let left = pairs[next + 1]!; left > 0; left--)
          if (this.place(other, replicas)) evicted[groupOf[other]!]!--;
      }
      if (this.width > 0) most = this.least[0]!;
    }
  }

  private start(node: number, replicas: number): void {
    const { needs, short, room, least } = this;
    let width = 0;
    for (let index = 0; index < needs.length; index++) {
      const need = needs[index]!;
      const taken = replicas * need.each;
      if (need.freeNow[node]! >= taken) continue;
      short[width] = need;
      room[width] = least[width] = need.freeWithout[node]! - taken;
      width++;
    }
    this.width = width;
    this.length = 1;
  }

  private mayStay(id: number): boolean {
    const { short, least, width } = this;
    for (let index = 0; index < width; index++) if (short[index]!.requests[id]! > least[index]!) return false;
    return true;
  }

  /** Takes a pod's requests from the turns that it lives through, and tells whether that is all of them. */
  private place(id: number, replicas: number): boolean {
    const { short, least, width } = this;
    // Find the earliest tight turn at which it does not fit, and how many turns before that it last did.
    let [at, before] = [this.length - 1, 0];
    for (; at >= 0; at--) {
      for (let index = 0; index < width; index++) {
        const { requests, each } = short[index]!;
        const lacking = requests[id]! - this.room[at * width + index]!;
        if (lacking > 0) before = Math.max(before, Math.ceil(lacking / each));
      }
      if (before > 0) break;
    }
    if (at >= 0 && this.turns[at]! + before < (at + 1 < this.length ? this.turns[at + 1]! : replicas))
      this.insertAfter(at, before);

    const { room, length } = this;
    for (let index = 0; index < width; index++) {
      const amount = short[index]!.requests[id]!;
      for (let turn = at + 1; turn < length; turn++)
        least[index] = Math.min(least[index]!, (room[turn * width + index]! -= amount));
    }
    return at < 0;
  }

  private insertAfter(at: number, before: number): void {
    if (this.length === this.turns.length)
      [this.turns, this.room] = [doubled(this.turns), doubled(this.room)];
    const { turns, room, width, short } = this;
    for (let turn = this.length++; turn > at; turn--) {
      turns[turn] = turns[turn - 1]!;
      for (let index = turn * width; index < (turn + 1) * width; index++) room[index] = room[index - width]!;
    }
    turns[at + 1]! += before;
    for (let index = 0; index < width; index++)
      room[(at + 1) * width + index]! += before * short[index]!.each;
  }
}

function doubled(values: Float64Array): Float64Array<ArrayBuffer> {
  const longer = new Float64Array(2 * values.length);
  longer.set(values);
  return longer;
}
