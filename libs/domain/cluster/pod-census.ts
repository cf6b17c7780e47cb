import { getOrCreate } from '../lookup.js';
import type { ExistingPods, PodsOnNodes } from './existing-pods.js';
import { NO_NODE } from './pod-counts.js';
import type { PodInfo } from './pod-info.js';

/** Says which pods to count, and under which headings. */
export interface PodQuery {
  /** The same object for queries that ask the same. */
  identity: object;
  /** Among these are all the pods of this one layer that count, each once. */
  candidatesIn(layer: ExistingPods): readonly PodsOnNodes[];
  /** None for a pod that does not count. */
  headingsOf(pod: PodInfo): readonly string[];
}

const NO_PODS: ReadonlyMap<number, number> = new Map();

/** How many of some pods are bound to each node, under a query's headings. */
export class PodCensus {
  private readonly byHeading = new Map<string, Map<number, number>>();

  get headings(): string[] {
    return [...this.byHeading.keys()];
  }

  /** By slot, without the nodes that have none. */
  under(heading: string): ReadonlyMap<number, number> {
    return this.byHeading.get(heading) ?? NO_PODS;
  }

  /** A negative count takes pods away. */
  add(headings: readonly string[], node: number, count: number): void {
    if (node === NO_NODE) return;
    for (const heading of headings) {
      const counts = getOrCreate(this.byHeading, heading, () => new Map<number, number>());
      const after = (counts.get(node) ?? 0) + count;
      if (after === 0) counts.delete(node);
      else counts.set(node, after);
    }
  }

  addAll(headings: readonly string[], counts: Iterable<[node: number, count: number]>, sign: 1 | -1): void {
    if (headings.length > 0) for (const [node, count] of counts) this.add(headings, node, sign * count);
  }

  copy(): PodCensus {
    const copy = new PodCensus();
    for (const [heading, counts] of this.byHeading) copy.byHeading.set(heading, new Map(counts));
    return copy;
  }
}
