import type { Changes, ClusterRecord } from '#store/repositories/change-feed.js';

/**
 * Parts that can be applied with pauses between them, in order of revision. A cluster's times and reservations go with
 * it. The last part has everything else.
 */
export function splitChanges(
  changes: Changes,
  costOf: (cluster: ClusterRecord) => number,
  maxCost: number,
): Changes[] {
  if (changes.isWhole) return [changes];
  const parts: Changes[] = [];
  let [start, sum] = [0, 0];
  for (const [index, { record }] of changes.clusters.entries()) {
    const cost = record ? costOf(record) : 0;
    if (sum + cost > maxCost && index > start) {
      parts.push(partWith(changes, changes.clusters.slice(start, index)));
      [start, sum] = [index, 0];
    }
    sum += cost;
  }
  return [...parts, { ...changes, clusters: changes.clusters.slice(start) }];
}

function partWith(changes: Changes, clusters: Changes['clusters']): Changes {
  const names = new Set(clusters.map(({ key }) => key));
  return {
    ...changes,
    horizon: 0,
    clusters,
    tokens: [],
    nodeGroups: [],
    observations: changes.observations.filter(({ name }) => names.has(name)),
    reservations: changes.reservations.filter(({ record }) => record && names.has(record.cluster)),
  };
}
