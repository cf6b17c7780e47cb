import { getOrCreate } from '../../lookup.js';
import { ceilingOf, type DomainLimit } from './domain-limits.js';
import type { Room } from '../room.js';

/** Node visits after which a run gives up. Runs that repeat themselves skip ahead long before. */
const MAX_STEPS = 2_000_000;

/** A limit whose ceiling follows the replicas as they are bound. */
class LiveLimit {
  readonly limit: DomainLimit;
  ceiling = 0;
  /** How many counted domains are at the minimum. */
  private lowest = 0;

  constructor(limit: DomainLimit) {
    this.limit = { ...limit, counts: limit.counts.slice() };
    this.refresh();
  }

  refresh(): void {
    const { counts, counted, maxSkew } = this.limit;
    this.ceiling = ceilingOf(this.limit);
    this.lowest = counted.reduce((sum, domain) => sum + Number(counts[domain] === this.ceiling - maxSkew), 0);
  }

  admits(node: number): boolean {
    const domain = this.limit.codes[node]!;
    return domain < 0 || this.limit.counts[domain]! < this.ceiling;
  }

  add(node: number): void {
    const { codes, counts, maxSkew } = this.limit;
    const domain = codes[node]!;
    if (domain >= 0 && counts[domain]!++ === this.ceiling - maxSkew && --this.lowest === 0) this.refresh();
  }

  /** How often the bindings that added `gains` to the domains could be made again. */
  repeats(gains: Float64Array): number {
    const { counts, counted } = this.limit;
    if (counted.length > 0 && counted.every((domain) => gains[domain] === gains[counted[0]!]))
      return Infinity;
    return gains.reduce(
      (most, gain, domain) =>
        gain > 0 ? Math.min(most, Math.floor((this.ceiling - counts[domain]!) / gain)) : most,
      Infinity,
    );
  }
}

/** Binds replicas in one order that the scheduler could take: domain by domain, and node by node within each. */
export class BindingRun {
  readonly placed: Float64Array;
  total = 0;
  /** False if the run gave up while more replicas might have fitted. */
  complete = true;
  private readonly limits: LiveLimit[];
  private steps = 0;

  /** `order` lists the nodes with room, the preferred first. */
  constructor(
    private readonly room: Room,
    limits: readonly DomainLimit[],
    private readonly order: readonly number[],
    private readonly wanted = Number.MAX_SAFE_INTEGER,
  ) {
    this.placed = new Float64Array(room.perNode.length);
    this.limits = limits
      .toSorted((a, b) => a.counts.length - b.counts.length)
      .map((each) => new LiveLimit(each));
    this.run();
  }

  /** The rule that keeps one more replica off the node. */
  obstacle(node: number): DomainLimit | undefined {
    for (const live of this.limits) if (!live.admits(node)) return live.limit;
    return undefined;
  }

  private run(): void {
    const coarsest = this.limits[0]!;
    const byDomain = new Map<number, { nodes: number[]; next: number }>();
    for (const node of this.order) {
      getOrCreate(byDomain, coarsest.limit.codes[node]!, () => ({ nodes: [], next: 0 })).nodes.push(node);
    }

    // As in Brent's cycle detection, the state to compare with is renewed at doubling intervals.
    let mark = this.placed.slice();
    let [checks, renewal, checkedAt] = [0, 1, 0];
    for (let before = -1; this.total > before && this.total < this.wanted;) {
      before = this.total;
      for (const queue of byDomain.values()) {
        this.steps++;
        if (this.total < this.wanted && coarsest.admits(queue.nodes[0]!)) this.bindNext(queue);
      }
      if (this.total - checkedAt >= this.order.length) {
        const skipped = this.repeatSince(mark);
        checkedAt = this.total;
        if (skipped || ++checks === renewal) {
          [mark, checks, renewal] = [this.placed.slice(), 0, skipped ? 1 : renewal * 2];
        }
      }
      if (this.steps > MAX_STEPS) {
        this.complete = false;
        return;
      }
    }
  }

  private bindNext(queue: { nodes: number[]; next: number }): void {
    for (let tries = queue.nodes.length; tries > 0; tries--) {
      const node = queue.nodes[queue.next]!;
      queue.next = (queue.next + 1) % queue.nodes.length;
      this.steps++;
      if (this.placed[node]! >= this.room.perNode[node]! || this.obstacle(node)) continue;
      this.placed[node]!++;
      this.total++;
      for (const live of this.limits) live.add(node);
      return;
    }
  }

  /** Makes the bindings since `mark` again, all at once, as often as every rule allows. */
  private repeatSince(mark: Float64Array): boolean {
    const { placed, order, limits } = this;
    const gains = limits.map(({ limit }) => new Float64Array(limit.counts.length));
    let [times, gained] = [Infinity, 0];
    for (const node of order) {
      const gain = placed[node]! - mark[node]!;
      if (gain === 0) continue;
      gained += gain;
      times = Math.min(times, Math.floor((this.room.perNode[node]! - placed[node]!) / gain));
      limits.forEach(({ limit: { codes } }, index) => {
        if (codes[node]! >= 0) gains[index]![codes[node]!]! += gain;
      });
    }
    times = Math.min(
      times,
      Math.floor((this.wanted - this.total) / gained),
      ...limits.map((live, index) => live.repeats(gains[index]!)),
    );
    if (gained === 0 || times < 1) return false;

    for (const node of order) placed[node]! += times * (placed[node]! - mark[node]!);
    this.total += times * gained;
    limits.forEach((live, index) => {
      gains[index]!.forEach((gain, domain) => (live.limit.counts[domain]! += times * gain));
      live.refresh();
    });
    return true;
  }
}
