import { CLUSTER_FIGURES, type ClusterFigures } from '#domain/summary/resource-figures.js';
import type { CachedCluster } from '../fleet/cached-cluster.js';
import { TimeSlice } from '../time-slice.js';

const MAX_BYTES = 64 * 1024 * 1024;
/** Roughly what a series takes besides the names of its cluster and resource. */
const SERIES_BYTES = 90;

type Source = Pick<CachedCluster, 'name' | 'resources'>;

interface Exported<Cluster> {
  cluster: Cluster;
  resources: [string, ClusterFigures][];
  omittedResources: number;
}

/**
 * Chooses the resources that get series in a scrape. If not all fit, only the clusters with the most lose any, and
 * they keep the shortest names, which are those of Kubernetes's own resources.
 */
export async function exportedResources<Cluster extends Source>(
  clusters: readonly Cluster[],
  maxBytes = MAX_BYTES,
): Promise<Exported<Cluster>[]> {
  const slice = new TimeSlice();
  const bytesOf = (cluster: Cluster, resource: string): number =>
    CLUSTER_FIGURES.length * (SERIES_BYTES + cluster.name.length + Buffer.byteLength(resource));
  const all: (Exported<Cluster> & { bytes: number })[] = [];
  for (const cluster of clusters) {
    const resources = Object.entries(cluster.resources(Date.now()));
    const bytes = resources.reduce((sum, [resource]) => sum + bytesOf(cluster, resource), 0);
    all.push({ cluster, resources, omittedResources: 0, bytes });
    if (slice.isOver) await slice.next();
  }

  // From the smallest cluster up, each may take an equal part of what is left.
  let bytesLeft = maxBytes;
  for (const [index, each] of all.toSorted((a, b) => a.bytes - b.bytes).entries()) {
    const share = bytesLeft / (all.length - index);
    bytesLeft -= Math.min(share, each.bytes);
    if (each.bytes <= share) continue;
    let used = 0;
    const kept = each.resources
      .sort(([a], [b]) => a.length - b.length)
      .filter(([resource]) => (used += bytesOf(each.cluster, resource)) <= share);
    each.omittedResources = each.resources.length - kept.length;
    each.resources = kept;
    if (slice.isOver) await slice.next();
  }
  return all;
}

/** The `resource` and `unit` labels of a series, each with a comma in front. */
export function resourceLabels(resource: string): string {
  return `,resource="${escapedLabel(resource)}",unit="${unitOf(resource)}"`;
}

export function escapedLabel(value: string): string {
  // UTF-8 has one replacement for all lone surrogates, which would make two resources one series.
  const spelled = value.replace(
    /\p{Surrogate}|\\(?=u)/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  return spelled.replace(/["\\\n]/g, (character) => (character === '\n' ? '\\n' : `\\${character}`));
}

function unitOf(resource: string): string {
  if (resource === 'cpu') return 'core';
  return /^(memory$|ephemeral-storage$|hugepages-)/.test(resource) ? 'byte' : 'integer';
}
