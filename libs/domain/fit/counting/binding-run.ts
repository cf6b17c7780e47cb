import { getOrCreate } from '../../lookup.js';
import { ceilingOf, type DomainLimit } from './domain-limits.js';

/** Node visits after which a run gives up. Runs that repeat themselves skip ahead long before. */
const MAX_STEPS = 2_000_000;

/** A limit whose ceiling follows the replicas as they are bound. */
class LiveLimit {
  readonly limit: DomainLimit;
  readonly codes: Int32Array;
  readonly counts: Float64Array;
  ceiling = 0;
  /** How many counted domains are at the minimum. */
  private lowest = 0;

  constructor(limit: DomainLimit) {
    this.codes = limit.codes;
    this.counts = limit.counts.slice();
    this.limit = { ...limit, counts: this.counts };
    this.refresh();
  }

  refresh(): void {
    const { counts, counted, maxSkew } = this.limit;
    this.ceiling = ceilingOf(this.limit);
    const minimum = this.ceiling - maxSkew;
    let lowest = 0;
    for (let index = 0; index < counted.length; index++) if (counts[counted[index]!] === minimum) lowest++;
    this.lowest = lowest;
  }

  admits(node: number): boolean {
    const domain = this.codes[node]!;
    return domain < 0 || this.counts[domain]! < this.ceiling;
  }

  /** Tells whether the ceiling rose. */
  add(node: number): boolean {
    const domain = this.codes[node]!;
    if (domain < 0 || this.counts[domain]!++ !== this.ceiling - this.limit.maxSkew || --this.lowest !== 0)
      return false;
    this.refresh();
    return true;
  }

  /** How often the bindings that added `gains` to the domains could be made again. */
  repeats(gains: Float64Array): number {
    const { counts, counted } = this.limit;
    const gain = gains[counted[0] ?? 0];
    if (counted.length > 0 && counted.every((domain) => gains[domain] === gain)) return Infinity;
    let most = Infinity;
    for (let domain = 0; domain < gains.length; domain++) {
      if (gains[domain]! > 0)
        most = Math.min(most, Math.floor((this.ceiling - counts[domain]!) / gains[domain]!));
    }
    return most;
  }
}

/** The nodes of one domain of the coarsest limit. */
interface Queue {
  nodes: number[];
  next: number;
  /** The count of rises at which none of the nodes could take a replica. Only a further rise can change that. */
  blockedAt: number;
}

/**
 * Binds replicas in one order that the scheduler could take: zone by zone in turn, say, and node by node within each.
 * Once a stretch of bindings could be made again as it was, all its repeats are made at once. docs/architecture.md has
 * a worked example.
 */
export class BindingRun {
  /** By slot. */
  readonly placed: Float64Array;
  total = 0;
  /** False if the run gave up while more replicas might have fitted. */
  complete = true;
  /** The nodes that it has visited. */
  steps = 0;
  /** The one with the fewest domains first. */
  private readonly limits: LiveLimit[];
  /** How often the ceiling of a limit other than the coarsest has risen. */
  private rises = 0;

  /** `replicas` is what each node holds. `order` lists the nodes that hold any, the preferred first. */
  constructor(
    private readonly replicas: Float64Array,
    limits: readonly DomainLimit[],
    private readonly order: Int32Array,
    private readonly wanted = Number.MAX_SAFE_INTEGER,
  ) {
    this.placed = new Float64Array(replicas.length);
    this.limits = limits.toSorted((a, b) => a.distinct - b.distinct).map((each) => new LiveLimit(each));
    this.run();
  }

  /** The rule that keeps one more replica off the node. */
  obstacle(node: number): DomainLimit | undefined {
    const { limits } = this;
    for (let index = 0; index < limits.length; index++)
      if (!limits[index]!.admits(node)) return limits[index]!.limit;
    return undefined;
  }

  private run(): void {
    const coarsest = this.limits[0]!;
    const byDomain = new Map<number, Queue>();
    const newQueue = (): Queue => ({ nodes: [], next: 0, blockedAt: -1 });
    for (let index = 0; index < this.order.length; index++) {
      const node = this.order[index]!;
      getOrCreate(byDomain, coarsest.codes[node]!, newQueue).nodes.push(node);
    }
    const queues = [...byDomain.values()];

    // As in Brent's cycle detection, the state to compare with is renewed at doubling intervals.
    const mark = new Float64Array(this.placed.length);
    let [checks, renewal, checkedAt] = [0, 1, 0];
    for (let before = -1; this.total > before && this.total < this.wanted;) {
      before = this.total;
      this.steps += queues.length;
      for (let index = 0; index < queues.length && this.total < this.wanted; index++) {
        const queue = queues[index]!;
        if (queue.blockedAt !== this.rises && coarsest.admits(queue.nodes[0]!)) this.bindNext(queue);
      }
      if (this.total - checkedAt >= this.order.length) {
        const skipped = this.repeatSince(mark);
        checkedAt = this.total;
        if (skipped || ++checks === renewal) {
          mark.set(this.placed);
          [checks, renewal] = [0, skipped ? 1 : renewal * 2];
        }
      }
      if (this.steps > MAX_STEPS) {
        this.complete = false;
        return;
      }
    }
  }

  private bindNext(queue: Queue): void {
    const { placed, replicas, limits } = this;
    const { nodes } = queue;
    for (let tries = nodes.length; tries > 0; tries--) {
      const node = nodes[queue.next]!;
      if (++queue.next === nodes.length) queue.next = 0;
      this.steps++;
      if (placed[node]! >= replicas[node]! || this.obstacle(node)) continue;
      placed[node]!++;
      this.total++;
      for (let index = 0; index < limits.length; index++)
        if (limits[index]!.add(node) && index > 0) this.rises++;
      return;
    }
    queue.blockedAt = this.rises;
  }

  /** Makes the bindings since `mark` again, all at once, as often as every rule allows. */
  private repeatSince(mark: Float64Array): boolean {
    const { placed, replicas, order, limits } = this;
    let [times, gained] = [Infinity, 0];
    for (let index = 0; index < order.length && times >= 1; index++) {
      const node = order[index]!;
      const gain = placed[node]! - mark[node]!;
      if (gain === 0) continue;
      gained += gain;
      times = Math.min(times, Math.floor((replicas[node]! - placed[node]!) / gain));
    }
    times = Math.min(times, Math.floor((this.wanted - this.total) / gained));
    if (gained === 0 || times < 1) return false;

    const gains: Float64Array[] = [];
    for (const live of limits) {
      const byDomain = new Float64Array(live.counts.length);
      for (let index = 0; index < order.length; index++) {
        const node = order[index]!;
        if (live.codes[node]! >= 0) byDomain[live.codes[node]!]! += placed[node]! - mark[node]!;
      }
      times = Math.min(times, live.repeats(byDomain));
      if (times < 1) return false;
      gains.push(byDomain);
    }

    for (let node = 0; node < placed.length; node++) placed[node]! += times * (placed[node]! - mark[node]!);
    this.total += times * gained;
    limits.forEach((live, index) => {
      gains[index]!.forEach((gain, domain) => (live.counts[domain]! += times * gain));
      live.refresh();
    });
    this.rises++;
    return true;
  }
}
