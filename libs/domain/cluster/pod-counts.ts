/** In place of a node's slot, for pods that have no node yet. */
export const NO_NODE = -1;

/** Up to here a search from the start is as quick as a Map, which takes four times the memory. */
const MAX_PACKED = 64;
const COUNT_RANGE = 2 ** 24;

const slotIn = (packed: number): number => Math.floor(packed / COUNT_RANGE);
const countIn = (packed: number): number => packed - slotIn(packed) * COUNT_RANGE;

export type ReadonlyPodCounts = Pick<
  PodCounts,
  'size' | 'total' | 'copy' | 'get' | 'keys' | typeof Symbol.iterator
>;

/** How many of some identical pods are on each node. The hub has one for every kind of pod, so it must be small. */
export class PodCounts {
  /** While there are few nodes, each is one number that holds its slot and its count. */
  private counts: number[] | Map<number, number> = [];

  constructor(from: Iterable<[slot: number, count: number]> = []) {
    for (const [slot, count] of from) this.set(slot, count);
  }

  /** Adds up so many pods on each of the slots, and is quicker than one `set` after another. */
  static of(slots: readonly number[], counts: readonly number[]): PodCounts {
    const made = new PodCounts();
    const packs = (slot: number, at: number): boolean =>
      counts[at]! > 0 && counts[at]! < COUNT_RANGE && slots.indexOf(slot) === at;
    if (slots.length <= MAX_PACKED && slots.every(packs))
      made.counts = slots.map((slot, at) => slot * COUNT_RANGE + counts[at]!);
    else slots.forEach((slot, at) => made.set(slot, (made.get(slot) ?? 0) + counts[at]!));
    return made;
  }

  get size(): number {
    return this.counts instanceof Map ? this.counts.size : this.counts.length;
  }

  /** The pods on all the nodes, and those with none. */
  get total(): number {
    let total = 0;
    if (this.counts instanceof Map) for (const count of this.counts.values()) total += count;
    else for (const packed of this.counts) total += countIn(packed);
    return total;
  }

  copy(): PodCounts {
    const copy = new PodCounts();
    copy.counts = this.counts instanceof Map ? new Map(this.counts) : this.counts.slice();
    return copy;
  }

  get(slot: number): number | undefined {
    if (this.counts instanceof Map) return this.counts.get(slot);
    const packed = this.counts.find((each) => slotIn(each) === slot);
    return packed === undefined ? undefined : countIn(packed);
  }

  /** A count of 0 takes the node out. */
  set(slot: number, count: number): void {
    if (Array.isArray(this.counts) && (this.counts.length === MAX_PACKED || count >= COUNT_RANGE)) {
      this.counts = new Map(this);
    }
    const { counts } = this;
    if (counts instanceof Map) {
      if (count > 0) counts.set(slot, count);
      else counts.delete(slot);
      return;
    }
    const index = counts.findIndex((each) => slotIn(each) === slot);
    const packed = slot * COUNT_RANGE + count;
    if (count === 0) this.counts = index < 0 ? counts : counts.toSpliced(index, 1);
    // `push` would leave room for more.
    else if (index < 0) this.counts = counts.concat([packed]);
    else counts[index] = packed;
  }

  keys(): Iterable<number> {
    return this.counts instanceof Map ? this.counts.keys() : this.counts.map(slotIn);
  }

  [Symbol.iterator](): Iterator<[slot: number, count: number]> {
    if (this.counts instanceof Map) return this.counts.entries();
    return this.counts.map((packed): [number, number] => [slotIn(packed), countIn(packed)]).values();
  }
}
