import type { Writable } from 'node:stream';
import type { Candidate } from '#domain/selection/candidate.js';
import { type ClusterFilter, filterMatcher } from '#domain/selection/cluster-filter.js';
import { type Age, type AgeChanges, ageOf, type AgeTracker } from './age-tracker.js';
import type { WatchedCluster, WatchedFleet } from './watched-fleet.js';

const KEEP_ALIVE_MS = 10_000;
const MAX_BLOCKED_MS = 10_000;

/** How the client has a selected cluster. It does not have one that is `too-old`. */
type Shown = 'current' | 'overdue' | 'too-old' | 'unknown';

/**
 * One client's stream. No events are queued for it: it keeps a position, and reads the latest states from the fleet
 * cache whenever its socket has room.
 */
export class Watcher {
  readonly maxAge?: number;
  /** The selectors without `maxAge`. Their verdict changes only with a cluster's revision. */
  private readonly selects: (cluster: Candidate, now: number) => boolean;
  /** The clusters that pass the selectors, or may have when the client last heard of them. */
  private readonly shown = new Map<string, Shown>();
  /** Those whose age needs another look. For all others, `shown` agrees with the AgeTracker. */
  private readonly toRecheck = new Set<string>();
  private position: number;
  private wroteAt = Date.now();

  constructor(
    private readonly fleet: WatchedFleet,
    private readonly ages: Pick<AgeTracker, 'lastSeen'>,
    { maxAge, ...selectors }: ClusterFilter,
    private readonly stream: Writable,
    since: number | undefined,
  ) {
    this.maxAge = maxAge;
    this.selects = filterMatcher(selectors);
    this.position = since ?? 0;
    if (since !== undefined) this.resume(since);
    // On the next turn, or a fast reader could keep the process to itself.
    stream.on('drain', () => setImmediate(() => this.flush()));
    this.write(': watching\n\n');
    this.flush();
  }

  /** Sends what has changed, as far as the socket has room. */
  flush(): void {
    if (!this.hasRoom) return;
    const now = Date.now();
    for (const { name, revision } of this.fleet.changedSince(this.position)) {
      if (!this.hasRoom) return;
      this.position = revision;
      this.update(name, now, true);
    }
    for (const name of this.toRecheck) {
      if (!this.hasRoom) return;
      this.update(name, now, false);
    }
  }

  /** Must be called with every result of the AgeTracker. */
  tick({ overdue, crossed }: AgeChanges): void {
    const moved = this.maxAge === undefined ? undefined : crossed.get(this.maxAge);
    for (const names of [overdue, moved ?? []]) {
      for (const name of names) if (this.shown.has(name)) this.toRecheck.add(name);
    }
    this.flush();
    const quietMs = Date.now() - this.wroteAt;
    if (this.hasRoom && quietMs >= KEEP_ALIVE_MS) this.write(':\n\n');
    else if (quietMs > MAX_BLOCKED_MS) this.stream.destroy();
  }

  close(): void {
    if (this.hasRoom) this.stream.end();
    else this.stream.destroy();
  }

  private get hasRoom(): boolean {
    const { writableNeedDrain, writableEnded, destroyed } = this.stream;
    return !writableNeedDrain && !writableEnded && !destroyed;
  }

  /** Works out what a client has that has seen everything up to the revision. */
  private resume(since: number): void {
    const now = Date.now();
    for (const cluster of this.fleet.list()) {
      if (!this.selects(cluster.candidate(now), now)) continue;
      // A revision says nothing of ages, so whatever depends on them is sent again.
      const isInDoubt = this.maxAge !== undefined || cluster.wasOverdue || cluster.isOverdue(now);
      this.record(cluster.name, isInDoubt ? 'unknown' : 'current');
    }
    for (const { name } of this.fleet.changedSince(since)) this.shown.set(name, 'unknown');
  }

  private update(name: string, now: number, isRevised: boolean): void {
    const cluster = this.fleet.find(name);
    const isSelected = cluster && (!isRevised || this.selects(cluster.candidate(now), now));
    const before = this.shown.get(name);
    const after = isSelected ? this.shownAt(ageOf(cluster, now)) : undefined;
    this.record(name, after);
    if (!isRevised && after === before) return;
    if (after === 'current' || after === 'overdue') this.send(name, cluster, now);
    else if (before !== undefined && before !== 'too-old') this.send(name, undefined, now);
  }

  private shownAt({ milliseconds, isOverdue }: Age): Shown {
    if (milliseconds > (this.maxAge ?? Infinity)) return 'too-old';
    return isOverdue ? 'overdue' : 'current';
  }

  private record(name: string, shown: Shown | undefined): void {
    if (shown) this.shown.set(name, shown);
    else this.shown.delete(name);
    // The tracker reports changes from what it last saw, so until it agrees it cannot be relied on.
    const tracked = shown && this.ages.lastSeen(name);
    if (!shown || (tracked && this.shownAt(tracked) === shown)) this.toRecheck.delete(name);
    else this.toRecheck.add(name);
  }

  private send(name: string, cluster: WatchedCluster | undefined, now: number): void {
    const about = `"revision":"${this.position}","name":${JSON.stringify(name)}`;
    const data = cluster
      ? `{"type":"UPDATED",${about},"cluster":${cluster.json(now).json}}`
      : `{"type":"REMOVED",${about}}`;
    this.write(`id: ${this.position}\ndata: ${data}\n\n`);
  }

  private write(text: string): void {
    this.wroteAt = Date.now();
    this.stream.write(text);
  }
}
