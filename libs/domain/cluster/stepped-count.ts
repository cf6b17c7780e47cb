import { getOrCreate } from '../lookup.js';
import type { Steps } from '../steps.js';
import type { ExistingPods } from './existing-pods.js';
import { PodCensus, type PodQuery } from './pod-census.js';
import type { PodInfo } from './pod-info.js';

const PODS_PER_STEP = 200;

/** So many pods were added to a node, or with a negative count taken from it. */
export interface PodChange {
  pod: PodInfo;
  node: number;
  count: number;
}

/**
 * Counts pods with pauses, during which they may change. It counts them as they were at the start, by undoing what the
 * journal has recorded since. `result` then applies the whole journal.
 */
export class SteppedCount {
  private readonly census = new PodCensus();
  /** The place in the journal that the census stands for. */
  private position = 0;

  constructor(
    private readonly query: PodQuery,
    private readonly pods: ExistingPods,
  ) {}

  *steps(): Steps {
    const { census, query, pods } = this;
    const toUndo = new Map<PodInfo, PodChange[]>();
    const candidates = query.candidatesIn(pods);
    let read = (this.position = pods.journal.end);
    for (let start = 0; start < candidates.length; start += PODS_PER_STEP) {
      yield;
      const changes = pods.journal.since(read);
      if (!changes) return;
      read = pods.journal.end;
      for (const change of changes) getOrCreate(toUndo, change.pod, () => []).push(change);

      for (const { pod, counts } of candidates.slice(start, start + PODS_PER_STEP)) {
        const headings = query.headingsOf(pod);
        const undone = toUndo.get(pod);
        // A pod that has gone and come back has new counts.
        census.addAll(headings, undone ? (pods.countsOf(pod) ?? []) : counts, 1);
        for (const { node, count } of undone ?? []) census.add(headings, node, -count);
      }
    }
  }

  /** The census as of now. Undefined if more has changed than the journal keeps. */
  result(): PodCensus | undefined {
    const changes = this.pods.journal.since(this.position);
    if (!changes) return undefined;
    for (const { pod, node, count } of changes) this.census.add(this.query.headingsOf(pod), node, count);
    this.position = this.pods.journal.end;
    return this.census;
  }
}
