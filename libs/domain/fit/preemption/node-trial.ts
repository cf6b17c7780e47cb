import type { PodsByNode } from '../../cluster/pods-by-node.js';
import type { LiveRule } from './live-rules.js';

/** kube-scheduler adds this to each victim's priority, so that one victim more never makes the sum less. */
const PRIORITY_OFFSET = 2 ** 31;

/** What the nodes of one run have in common. The arrays are in step with the resources that a replica requests. */
export interface TrialSetting {
  rules: readonly LiveRule[];
  each: readonly number[];
  /** The node's pods that may be evicted, the most important first. */
  evictableOn(node: number): Evictable[];
}

export interface Evictable {
  /** As in `PodsByNode`. */
  id: number;
  priority: number;
  count: number;
  requests: readonly number[];
  /** The indexes of the rules that count it. */
  rules: readonly number[];
}

/** What it takes to put one replica on a node. */
export interface Preemption {
  victims: [pods: Evictable, count: number][];
  /** The highest priority among them, their sum and their number. The node where these are lowest is picked. */
  cost: [number, number, number];
}

export function compareCosts({ cost: a }: Preemption, { cost: b }: Preemption): number {
  return a[0] - b[0] || a[1] - b[1] || a[2] - b[2];
}

/** One node, while replicas are bound to it and pods evicted from it one replica at a time. */
export class NodeTrial {
  private evictable?: Evictable[];
  /** Kept while only a binding on this node could change it. */
  private planned?: Preemption;

  /** `room` is how many more replicas the node could take, by itself and with every eviction. */
  constructor(
    readonly node: number,
    public room: number,
    private readonly free: number[],
    private readonly setting: TrialSetting,
  ) {}

  hasFreeRoom(): boolean {
    return this.room > 0 && this.setting.each.every((amount, index) => this.free[index]! >= amount);
  }

  fits(): boolean {
    return this.hasFreeRoom() && this.setting.rules.every((rule) => rule.admits(this.node, 0));
  }

  /** Takes away every pod that may be evicted, and if a replica then fits, reprieves as many as it still fits with. */
  preemption(): Preemption | undefined {
    const { node, setting } = this;
    const { rules, each } = setting;
    if (this.room === 0) return undefined;
    if (this.planned) return rules.every((rule) => rule.admits(node, 0)) ? this.planned : undefined;
    const evictable = (this.evictable ??= setting.evictableOn(node));
    const free = this.free.map((amount, index) => amount - each[index]!);
    const gone = rules.map(() => 0);
    const putBack = (pods: Evictable, count: number): void => {
      pods.requests.forEach((amount, index) => (free[index]! -= count * amount));
      for (const index of pods.rules) gone[index]! -= count;
    };
    for (const pods of evictable) putBack(pods, -pods.count);
    if (free.some((amount) => amount < 0) || !rules.every((rule, index) => rule.admits(node, gone[index]!)))
      return undefined;

    const isPlain = gone.every((count) => count === 0);
    const found: Preemption = { victims: [], cost: [-Infinity, 0, 0] };
    for (const pods of evictable) {
      let kept = pods.requests.reduce(
        (most, amount, index) => (amount > 0 ? Math.min(most, Math.floor(free[index]! / amount)) : most),
        pods.count,
      );
      for (const index of pods.rules)
        while (kept > 0 && !rules[index]!.admits(node, gone[index]! - kept)) kept--;
      putBack(pods, kept);
      const count = pods.count - kept;
      if (count === 0) continue;
      found.victims.push([pods, count]);
      found.cost[0] = Math.max(found.cost[0], pods.priority);
      found.cost[1] += count * (pods.priority + PRIORITY_OFFSET);
      found.cost[2] += count;
    }
    if (isPlain) this.planned = found;
    return found;
  }

  /** How many of its pods `preemption` would look at. */
  get work(): number {
    return this.planned ? 1 : 1 + (this.evictable?.length ?? 0);
  }

  evict({ victims }: Preemption, { groupOf }: PodsByNode, evicted: Float64Array): void {
    for (const [pods, count] of victims) {
      pods.count -= count;
      pods.requests.forEach((amount, index) => (this.free[index]! += count * amount));
      for (const index of pods.rules) this.setting.rules[index]!.add(this.node, -count);
      evicted[groupOf[pods.id]!]! += count;
    }
    this.evictable = this.evictable?.filter(({ count }) => count > 0);
  }

  bind(): void {
    const { rules, each } = this.setting;
    each.forEach((amount, index) => (this.free[index]! -= amount));
    for (const rule of rules) if (rule.countsReplicas) rule.add(this.node, 1);
    this.room--;
    this.planned = undefined;
  }
}
