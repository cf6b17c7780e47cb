import { getOrCreate } from '#domain/lookup.js';
import type { WatchedCluster } from './watched-fleet.js';

/** What changes with time and heartbeats alone, and so has no revision. */
export interface Age {
  /** Of the resource figures. Infinite if there are none. */
  milliseconds: number;
  isOverdue: boolean;
}

/** Names of clusters. */
export interface AgeChanges {
  /** Those that have become overdue, or have recovered. */
  overdue: string[];
  /** For each `maxAge`, those that have crossed it in either direction. */
  crossed: Map<number, string[]>;
}

export function ageOf(cluster: WatchedCluster, now: number): Age {
  const { observedAt = -Infinity } = cluster.candidate(now);
  return { milliseconds: now - observedAt, isOverdue: cluster.isOverdue(now) };
}

/** Looks at every cluster's age once for all watchers, so that each hears only of the clusters that concern it. */
export class AgeTracker {
  private ages = new Map<string, Age>();

  /** As of the last `advance`. */
  lastSeen(name: string): Age | undefined {
    return this.ages.get(name);
  }

  /** What has changed since the last call. `maxAges` are those that watchers select on. */
  advance(clusters: readonly WatchedCluster[], maxAges: Iterable<number>, now: number): AgeChanges {
    const limits = [...new Set(maxAges)].sort((a, b) => a - b);
    const changes: AgeChanges = { overdue: [], crossed: new Map() };
    const before = this.ages;
    this.ages = new Map();
    for (const cluster of clusters) {
      const { name } = cluster;
      const [old, age] = [before.get(name), ageOf(cluster, now)];
      this.ages.set(name, age);
      if (!old) continue;
      if (old.isOverdue !== age.isOverdue) changes.overdue.push(name);
      const [from, to] = [countBelow(limits, old.milliseconds), countBelow(limits, age.milliseconds)];
      for (let index = Math.min(from, to); index < Math.max(from, to); index++) {
        getOrCreate(changes.crossed, limits[index]!, () => []).push(name);
      }
    }
    return changes;
  }
}

function countBelow(ascending: number[], value: number): number {
  let [low, high] = [0, ascending.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (ascending[middle]! < value) low = middle + 1;
    else high = middle;
  }
  return low;
}
