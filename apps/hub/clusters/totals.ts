import type { FleetTotals } from '#contracts/cluster-query.js';
import { getOrCreate } from '#domain/lookup.js';
import { sumFigures } from '#domain/summary/fleet-totals.js';
import type { CachedCluster } from '../fleet/cached-cluster.js';
import { TimeSlice } from '../time-slice.js';

type Resources = FleetTotals['resources'];

const MAX_RESOURCES = 1024;
/** So many resources' figures are added up between two looks at the clock. */
const BATCH_SIZE = 2048;

export async function totalsOf(
  clusters: CachedCluster[],
  now: number,
): Promise<Omit<FleetTotals, 'revision'>> {
  // The first look at a cluster's figures works them out, which is too slow to do for all in one turn.
  const slice = new TimeSlice();
  for (const cluster of clusters) {
    cluster.resources(now);
    if (slice.isOver) await slice.next();
  }
  // Read in one turn, so that the counts, the figures and their ages belong together.
  const all = clusters.map((cluster) => ({
    candidate: cluster.candidate(now),
    nodeCount: cluster.record.summary?.nodeCounts?.all,
    resources: cluster.resources(now),
    hasStaleNodes: cluster.isStale('nodes', now),
    hasStaleResources: cluster.isStale('table', now),
  }));
  const times = all.flatMap(({ candidate }) => candidate.observedAt ?? []);
  const nodeCountOf = (some: typeof all): number =>
    some.reduce((sum, each) => sum + (each.nodeCount ?? 0), 0);
  const resourcesOf = (some: typeof all): Resources[] => some.map(({ resources }) => resources);
  const { kept, leftOut } = await mostCommonResources(resourcesOf(all));
  return {
    clusterCount: all.length,
    readyClusterCount: all.filter(({ candidate }) => candidate.ready === 'True').length,
    unobservedClusterCount: all.length - times.length,
    nodeCount: all.some(({ nodeCount }) => nodeCount !== undefined) ? nodeCountOf(all) : undefined,
    resources: await sum(resourcesOf(all), kept),
    observationTime:
      times.length > 0 ? new Date(times.reduce((a, b) => Math.min(a, b))).toISOString() : undefined,
    stale: {
      clusterCount: all.filter(({ candidate }) => candidate.stale).length,
      nodeCount: nodeCountOf(all.filter(({ hasStaleNodes }) => hasStaleNodes)),
      resources: await sum(resourcesOf(all.filter(({ hasStaleResources }) => hasStaleResources)), kept),
    },
    ...(leftOut > 0 && {
      warnings: [
        `The totals hold the ${MAX_RESOURCES} resources that most clusters have, and leave out ${leftOut}. Select fewer clusters for those.`,
      ],
    }),
  };
}

async function mostCommonResources(clusters: Resources[]): Promise<{ kept: Set<string>; leftOut: number }> {
  const slice = new TimeSlice();
  const clusterCounts = new Map<string, number>();
  for (const resources of clusters) {
    for (const name of Object.keys(resources)) clusterCounts.set(name, (clusterCounts.get(name) ?? 0) + 1);
    if (slice.isOver) await slice.next();
  }
  const byCount = new Map<number, string[]>();
  clusterCounts.forEach((count, name) => getOrCreate(byCount, count, () => []).push(name));
  const ranked = [...byCount].sort(([a], [b]) => b - a).flatMap(([, names]) => names.slice(0, MAX_RESOURCES));
  const kept = new Set(ranked.slice(0, MAX_RESOURCES));
  return { kept, leftOut: clusterCounts.size - kept.size };
}

async function sum(clusters: Resources[], kept: Set<string>): Promise<Resources> {
  const slice = new TimeSlice();
  let batch: Resources[] = [];
  let batchSize = 0;
  for (const resources of clusters) {
    const entries = Object.entries(resources).filter(([name]) => kept.has(name));
    batch.push(Object.fromEntries(entries));
    if ((batchSize += entries.length) >= BATCH_SIZE) [batch, batchSize] = [[sumFigures(batch)], 0];
    if (slice.isOver) await slice.next();
  }
  return sumFigures(batch);
}
