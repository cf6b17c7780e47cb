export interface ClusterRevision {
  name: string;
  revision: number;
}

/** The latest revision of each cluster, removed ones included, in order of revision. */
export class RevisionLog {
  private readonly latest = new Map<string, number>();
  /** Also holds a cluster's earlier revisions, until those are half of it. */
  private entries: ClusterRevision[] = [];

  add(name: string, revision: number): void {
    this.latest.set(name, revision);
    if (this.entries.push({ name, revision }) > 2 * this.latest.size) this.entries = this.since(0);
  }

  since(revision: number): ClusterRevision[] {
    const first = this.entries.findLastIndex((entry) => entry.revision <= revision) + 1;
    return this.entries.slice(first).filter((entry) => this.latest.get(entry.name) === entry.revision);
  }

  forget(isForgotten: (entry: ClusterRevision) => boolean): void {
    for (const entry of this.since(0)) if (isForgotten(entry)) this.latest.delete(entry.name);
  }
}
