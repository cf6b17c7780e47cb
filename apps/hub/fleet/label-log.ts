import type { Labels } from '#domain/kubernetes/objects.js';
import type { ClusterRevision } from './revision-log.js';

const MAX_ENTRIES = 20_000;

/** At `revision` the cluster lost these labels, to an edit or by being removed. */
export interface FormerLabels extends ClusterRevision {
  labels: Labels;
}

/** Tells a scoped watch which clusters have left its scope, apart from those that were never in it. */
export class LabelLog {
  private entries: FormerLabels[] = [];

  /** It is complete for the revisions after `horizon`. */
  constructor(public horizon = 0) {}

  add(entry: FormerLabels): void {
    if (this.entries.push(entry) <= MAX_ENTRIES) return;
    this.horizon = this.entries.splice(0, MAX_ENTRIES / 2).at(-1)!.revision;
  }

  since(revision: number): FormerLabels[] {
    return this.entries.slice(this.entries.findLastIndex((entry) => entry.revision <= revision) + 1);
  }
}
