import { matchesLabels } from '../kubernetes/label-selector.js';
import type { Candidate } from '../selection/candidate.js';
import { meetsProperty } from '../selection/property-selector.js';
import type { Steps } from '../steps.js';
import { mismatchesOf } from './filters.js';
import type { Preference } from './policy.js';

type Range = Record<'min' | 'max', { rank: bigint; text: string }>;

/** What one preferred term adds to a cluster's score. */
export interface ScoreTerm {
  weight: number;
  score: number;
  reason: string;
}

/** A policy can have 100 terms for each of 10,000 clusters. */
const MAX_EXPLAINED_TERMS = 20_000;

/** Scores clusters by the preferred terms, and explains the scores. */
export class Scores {
  private termsLeft = MAX_EXPLAINED_TERMS;

  private constructor(
    private readonly preferred: readonly Preference[],
    private readonly ranges: readonly (Range | undefined)[],
  ) {}

  /** A sorter takes its min and max from `eligible`. */
  static *among(preferred: readonly Preference[], eligible: readonly Candidate[]): Steps<Scores> {
    const ranges: (Range | undefined)[] = [];
    for (const { sorter } of preferred) ranges.push(sorter && (yield* rangeOf(sorter.name, eligible)));
    return new Scores(preferred, ranges);
  }

  of(cluster: Candidate): number {
    return this.preferred.reduce((sum, term, index) => sum + earned(term, cluster, this.ranges[index]), 0);
  }

  /** In the policy's order. Undefined if it prefers nothing, or once the answer holds too many. */
  explain(cluster: Candidate): ScoreTerm[] | undefined {
    if (this.preferred.length === 0 || (this.termsLeft -= this.preferred.length) < 0) return undefined;
    return this.preferred.map((term, index) => ({
      weight: term.weight,
      // A negative weight that earns nothing would be -0.
      score: earned(term, cluster, this.ranges[index]) || 0,
      reason: reasonFor(term, cluster, this.ranges[index]),
    }));
  }

  warnings(): string[] {
    return this.termsLeft < 0 ? [`Only the first ${MAX_EXPLAINED_TERMS} terms of scores are explained.`] : [];
  }
}

function reasonFor(term: Preference, cluster: Candidate, range?: Range): string {
  const [mismatch] = mismatchesOf(term, cluster);
  const { sorter } = term;
  if (mismatch || !sorter) return mismatch ?? 'it matches';
  const value = cluster.property(sorter.name);
  const finding = `${sorter.name} is ${value?.text ?? 'absent'}`;
  if (value?.rank === undefined) return finding;
  if (!range) return `${finding}, and no eligible cluster has it`;
  if (range.min.rank === range.max.rank) return `${finding}, and the eligible clusters do not differ in it`;
  const [worst, best] = sorter.sortOrder === 'Descending' ? [range.min, range.max] : [range.max, range.min];
  return `${finding}, where ${worst.text} earns 0 and ${best.text} earns ${term.weight}`;
}

/** Undefined if no cluster has the property. */
function* rangeOf(property: string, clusters: readonly Candidate[]): Steps<Range | undefined> {
  let range: Range | undefined;
  for (const cluster of clusters) {
    const found = cluster.property(property);
    if (found?.rank !== undefined) {
      const value = { rank: found.rank, text: found.text };
      range ??= { min: value, max: value };
      if (value.rank < range.min.rank) range.min = value;
      if (value.rank > range.max.rank) range.max = value;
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
  if (rank === undefined || !range || range.min.rank === range.max.rank) return 0;
  const [min, max] = [range.min.rank, range.max.rank];
  // A cluster whose outage is tolerated is not eligible, so its value may lie outside the range.
  const value = rank < min ? min : rank > max ? max : rank;
  const distance = sorter.sortOrder === 'Descending' ? value - min : max - value;
  const width = max - min;
  // round(weight x distance / width) with halves away from zero, in integers so that a half is exactly a half.
  return Math.sign(weight) * Number((BigInt(2 * Math.abs(weight)) * distance + width) / (2n * width));
}
