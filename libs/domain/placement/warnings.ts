import { quoted } from '../invalid-input.js';
import { own } from '../lookup.js';
import type { Candidate } from '../selection/candidate.js';
import { unknownPropertyWarnings } from '../selection/property-selector.js';
import type { Steps } from '../steps.js';
import type { PlacementQuery } from './policy.js';

/** What the query names and the fleet lacks, which is most often a misspelling. */
export function* unknownNames(
  { policy, weights, current }: PlacementQuery,
  fleet: readonly Candidate[],
): Steps<string[]> {
  const properties = [
    ...[...policy.required, ...policy.preferred].flatMap((term) => term.properties),
    ...policy.preferred.flatMap(({ sorter }) => sorter ?? []),
  ].map(({ name }) => name);
  const unknownProperties: string[] = [];
  for (const name of new Set(properties)) {
    unknownProperties.push(...unknownPropertyWarnings([name], fleet));
    yield;
  }
  const keys = policy.spread
    .map(({ topologyKey }) => topologyKey)
    .filter((key) => fleet.every(({ labels }) => own(labels, key) === undefined));
  const clusters = new Set(Object.keys({ ...weights, ...current }));
  if (clusters.size > 0) for (const { name } of fleet) clusters.delete(name);
  return [
    ...unknownProperties,
    ...keys.map((key) => `No cluster has the label ${quoted(key)}.`),
    ...[...clusters].sort().map((name) => `No cluster is named ${quoted(name)}.`),
  ];
}
