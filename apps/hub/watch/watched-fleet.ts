import type { Candidate } from '#domain/selection/candidate.js';

/** What a watch needs of a cached cluster. */
export interface WatchedCluster {
  readonly name: string;
  /** Whether it has, at this revision, been overdue and then recovered. */
  readonly wasOverdue: boolean;
  candidate(now: number): Candidate;
  json(now: number): { json: string };
  isOverdue(now: number): boolean;
}

/** What a watch needs of the caller's view of the fleet. A watcher shows nothing but what it finds here. */
export interface WatchedFleet {
  find(name: string): WatchedCluster | undefined;
  list(): readonly WatchedCluster[];
  /** The clusters that have changed or gone after the given revision, in order of revision. */
  changedSince(revision: number): { name: string; revision: number }[];
}
