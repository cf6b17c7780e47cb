import { getOrCreate } from '../lookup.js';
import { compareText } from '../ordering.js';
import type { PodsOnNodes } from './existing-pods.js';
import { NO_NODE } from './pod-counts.js';
import type { PodInfo } from './pod-info.js';

const NO_PODS = new Int32Array();
const MAX_KEPT_RESOURCES = 16;
/** Ids are not used again, so the list is given up once it has doubled and grown by this many. */
const SPARE_IDS = 1000;

/**
 * Each node's pods, in the order in which preemption reprieves them: the highest priority first. Among equals
 * kube-scheduler takes the oldest first. Ages are not reported, so the largest stands in.
 *
 * Identical pods have an id, which indexes the arrays here.
 */
export class PodsByNode {
  readonly pods: PodInfo[] = [];
  readonly priorities: number[] = [];
  /** An index into `groups`. */
  readonly groupOf: number[] = [];
  /** Every pair of namespace and priority. */
  readonly groups: { namespace: string; priority: number }[] = [];
  /** By slot, the lowest priority on the node. */
  readonly lowest: (number | undefined)[] = [];
  private readonly sizes: number[] = [];
  private readonly ids = new Map<PodInfo, number>();
  private readonly groupIds = new Map<string, number>();
  private readonly amounts = new Map<string, number[]>();
  private readonly byNode: (Int32Array | undefined)[] = [];
  private readonly idsAtFirst: number;

  constructor(all: readonly PodsOnNodes[]) {
    const order = all.map(({ pod }) => this.idOf(pod)).sort((a, b) => this.compare(a, b));
    const lists: (number[] | undefined)[] = [];
    for (const id of order) {
      for (const [node, count] of all[id]!.counts) {
        if (node === NO_NODE) continue;
        while (lists.length <= node) lists.push(undefined);
        (lists[node] ??= []).push(id, count);
      }
    }
    lists.forEach((pairs = [], node) => this.set(node, pairs));
    this.idsAtFirst = all.length;
  }

  get isWornOut(): boolean {
    return this.pods.length > 2 * this.idsAtFirst + SPARE_IDS;
  }

  /** Pairs of an id and a count. */
  on(node: number): Int32Array {
    return this.byNode[node] ?? NO_PODS;
  }

  /** Where in a node's pairs those below the priority start. */
  firstBelow(pairs: Int32Array, priority: number): number {
    let at = pairs.length;
    while (at > 0 && this.priorities[pairs[at - 2]!]! < priority) at -= 2;
    return at;
  }

  /** What one pod requests of the resource, by id. */
  requestsOf(resource: string): readonly number[] {
    if (this.amounts.size >= MAX_KEPT_RESOURCES && !this.amounts.has(resource)) this.amounts.clear();
    const amounts = getOrCreate(this.amounts, resource, (): number[] => []);
    for (let id = amounts.length; id < this.pods.length; id++)
      amounts.push(Number(this.pods[id]!.requests.get(resource) ?? 0n));
    return amounts;
  }

  /** A negative count takes pods away. */
  add(pod: PodInfo, node: number, count: number): void {
    if (node === NO_NODE) return;
    const id = this.idOf(pod);
    const pairs = [...this.on(node)];
    let at = 0;
    while (at < pairs.length && pairs[at] !== id && this.compare(pairs[at]!, id) <= 0) at += 2;
    if (pairs[at] !== id) pairs.splice(at, 0, id, 0);
    if ((pairs[at + 1]! += count) === 0) pairs.splice(at, 2);
    this.set(node, pairs);
  }

  private set(node: number, pairs: readonly number[]): void {
    this.byNode[node] = pairs.length > 0 ? new Int32Array(pairs) : undefined;
    this.lowest[node] = pairs.length > 0 ? this.priorities[pairs.at(-2)!] : undefined;
  }

  private idOf(pod: PodInfo): number {
    return getOrCreate(this.ids, pod, () => {
      const { namespace, priority = Infinity, requests } = pod;
      const newGroup = (): number => this.groups.push({ namespace, priority }) - 1;
      this.groupOf.push(getOrCreate(this.groupIds, `${priority} ${namespace}`, newGroup));
      this.priorities.push(priority);
      let size = 0n;
      for (const amount of requests.values()) size += amount;
      this.sizes.push(Number(size));
      return this.pods.push(pod) - 1;
    });
  }

  /** Not by id, which depends on the order of arrival and so differs between processes. */
  private compare(a: number, b: number): number {
    const { priorities, sizes, pods } = this;
    return (
      priorities[b]! - priorities[a]! ||
      sizes[b]! - sizes[a]! ||
      compareText(pods[a]!.namespace, pods[b]!.namespace)
    );
  }
}
