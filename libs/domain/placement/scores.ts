import { matchesLabels } from '../kubernetes/label-selector.js';
import type { Candidate } from '../selection/candidate.js';
import { meetsProperty } from '../selection/property-selector.js';
import type { Preference } from './policy.js';

/** Each cluster's score: the sum over the preferred terms. A sorter takes its min and max from `eligible`. */
export function scores(
  preferred: readonly Preference[],
  clusters: readonly Candidate[],
  eligible = clusters,
): number[] {
  const totals = clusters.map(() => 0);
  for (const { labels, properties, weight, sorter } of preferred) {
    const earned = sorter && interpolate(weight, sorter, clusters, eligible);
    clusters.forEach((cluster, index) => {
      if (matchesLabels(labels, cluster.labels) && properties.every((each) => meetsProperty(each, cluster))) {
        totals[index]! += earned ? earned[index]! : weight;
      }
    });
  }
  return totals;
}

function interpolate(
  weight: number,
  { name, sortOrder }: NonNullable<Preference['sorter']>,
  clusters: readonly Candidate[],
  eligible: readonly Candidate[],
): number[] {
  const ranks = clusters.map((cluster) => cluster.property(name)?.rank);
  const known = eligible.flatMap((cluster) => cluster.property(name)?.rank ?? []);
  const min = known.reduce((a, b) => (b < a ? b : a), known[0] ?? 0n);
  const max = known.reduce((a, b) => (b > a ? b : a), min);
  const range = max - min;
  const twice = BigInt(2 * Math.abs(weight));
  return ranks.map((rank) => {
    if (rank === undefined || range === 0n) return 0;
    // A cluster whose outage is tolerated is not eligible, so its value may lie outside the range.
    const value = rank < min ? min : rank > max ? max : rank;
    const distance = sortOrder === 'Descending' ? value - min : max - value;
    // round(weight x distance / range) with halves away from zero, in integers so that a half is exactly a half.
    return Math.sign(weight) * Number((twice * distance + range) / (2n * range));
  });
}
