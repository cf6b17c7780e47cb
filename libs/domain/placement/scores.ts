import { matchesLabels } from '../kubernetes/label-selector.js';
import type { Candidate } from '../selection/candidate.js';
import { meetsProperty } from '../selection/property-selector.js';
import type { Steps } from '../steps.js';
import type { Preference } from './policy.js';

interface Range {
  min: bigint;
  max: bigint;
}

/** Each cluster's score: the sum over the preferred terms. A sorter takes its min and max from `eligible`. */
export function* scores(
  preferred: readonly Preference[],
  clusters: readonly Candidate[],
  eligible: readonly Candidate[],
): Steps<number[]> {
  const ranges: (Range | undefined)[] = [];
  for (const { sorter } of preferred) ranges.push(sorter && (yield* rangeOf(sorter.name, eligible)));
  const totals: number[] = [];
  for (const cluster of clusters) {
    totals.push(preferred.reduce((sum, term, index) => sum + earned(term, cluster, ranges[index]), 0));
    yield;
  }
  return totals;
}

/** Undefined if no cluster has the property. */
function* rangeOf(property: string, clusters: readonly Candidate[]): Steps<Range | undefined> {
  let range: Range | undefined;
  for (const cluster of clusters) {
    const rank = cluster.property(property)?.rank;
    if (rank !== undefined) {
      range ??= { min: rank, max: rank };
      if (rank < range.min) range.min = rank;
      if (rank > range.max) range.max = rank;
    }
    yield;
  }
  return range;
}

function earned(
  { labels, properties, weight, sorter }: Preference,
  cluster: Candidate,
  range?: Range,
): number {
  if (!matchesLabels(labels, cluster.labels) || !properties.every((each) => meetsProperty(each, cluster)))
    return 0;
  if (!sorter) return weight;
  const rank = cluster.property(sorter.name)?.rank;
  if (rank === undefined || !range || range.min === range.max) return 0;
  const { min, max } = range;
  // A cluster whose outage is tolerated is not eligible, so its value may lie outside the range.
  const value = rank < min ? min : rank > max ? max : rank;
  const distance = sorter.sortOrder === 'Descending' ? value - min : max - value;
  const width = max - min;
  // round(weight x distance / width) with halves away from zero, in integers so that a half is exactly a half.
  return Math.sign(weight) * Number((BigInt(2 * Math.abs(weight)) * distance + width) / (2n * width));
}
