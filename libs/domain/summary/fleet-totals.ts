import { getOrCreate } from '../lookup.js';
import { sortedEntries } from '../ordering.js';
import { formatAmount, parseFormatted } from '../kubernetes/quantity.js';
import { CLUSTER_FIGURES, type ClusterFigures } from './resource-figures.js';

/** Exact sums of clusters' resource figures. */
export function sumFigures(clusters: Record<string, ClusterFigures>[]): Record<string, ClusterFigures> {
  const sums = new Map<string, bigint[]>();
  for (const [resource, figures] of clusters.flatMap((resources) => Object.entries(resources))) {
    const sum = getOrCreate(sums, resource, () => CLUSTER_FIGURES.map(() => 0n));
    CLUSTER_FIGURES.forEach((figure, index) => (sum[index]! += parseFormatted(figures[figure])));
  }
  return Object.fromEntries(
    sortedEntries(sums).map(([resource, sum]) => {
      const figures = CLUSTER_FIGURES.map((figure, index) => [figure, formatAmount(resource, sum[index]!)]);
      return [resource, Object.fromEntries(figures) as ClusterFigures];
    }),
  );
}
