import { getOrCreate } from '../lookup.js';
import { sortedEntries } from '../ordering.js';
import { formatAmount, parseFormatted } from '../kubernetes/quantity.js';
import { CLUSTER_FIGURES, type ClusterFigures } from './resource-figures.js';

/** Exact sums of clusters' resource figures. A figure that one of them lacks is absent. */
export function sumFigures(clusters: Record<string, ClusterFigures>[]): Record<string, ClusterFigures> {
  const sums = new Map<string, (bigint | undefined)[]>();
  for (const [resource, figures] of clusters.flatMap((resources) => Object.entries(resources))) {
    const sum = getOrCreate(sums, resource, () => CLUSTER_FIGURES.map(() => 0n));
    CLUSTER_FIGURES.forEach((figure, index) => {
      const [before, amount] = [sum[index], figures[figure]];
      sum[index] = before === undefined || amount === undefined ? undefined : before + parseFormatted(amount);
    });
  }
  return Object.fromEntries(
    sortedEntries(sums).map(([resource, sum]) => {
      const figures = CLUSTER_FIGURES.flatMap((figure, index) =>
        sum[index] === undefined ? [] : [[figure, formatAmount(resource, sum[index])]],
      );
      return [resource, Object.fromEntries(figures) as ClusterFigures];
    }),
  );
}
