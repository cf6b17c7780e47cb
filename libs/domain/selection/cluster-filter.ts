import type { Labels, Requirement } from '../kubernetes/objects.js';
import { matchesLabels, satisfies } from '../kubernetes/label-selector.js';
import { getOrCreate } from '../lookup.js';
import { compareText } from '../ordering.js';
import type { Candidate } from './candidate.js';
import { meetsProperty, type PropertyRequirement } from './property-selector.js';

const SHORT_SELECTOR = 8;

export interface ClusterFilter {
  labelSelector?: Requirement[];
  propertySelector?: PropertyRequirement[];
  apiKinds?: string[];
  /** In milliseconds. */
  maxAge?: number;
}

export function passesFilter(filter: ClusterFilter, cluster: Candidate, now: number): boolean {
  const { labelSelector = [], propertySelector = [], apiKinds = [], maxAge } = filter;
  return (
    matchesLabels(labelSelector, cluster.labels) &&
    propertySelector.every((requirement) => meetsProperty(requirement, cluster)) &&
    apiKinds.every((kind) => cluster.apiKinds?.has(kind)) &&
    (maxAge === undefined || now - (cluster.observedAt ?? -Infinity) <= maxAge)
  );
}

/** `passesFilter` for use on many clusters. A long label selector then costs a cluster's labels, not its own length. */
export function filterMatcher(filter: ClusterFilter): (cluster: Candidate, now: number) => boolean {
  const { labelSelector = [], apiKinds, ...others } = filter;
  const hasLabels = labelsMatcher(labelSelector);
  const rest = { ...others, apiKinds: [...new Set(apiKinds)] };
  return (cluster, now) => hasLabels(cluster.labels) && passesFilter(rest, cluster, now);
}

/** `matchesLabels` for use on many objects. */
export function labelsMatcher(selector: Requirement[]): (labels: Labels) => boolean {
  if (selector.length <= SHORT_SELECTOR) return (labels) => matchesLabels(selector, labels);
  const byKey = new Map<string, Requirement[]>();
  for (const requirement of selector) getOrCreate(byKey, requirement.key, () => []).push(requirement);
  const needed = new Set(selector.filter((each) => !satisfies(each, undefined)).map(({ key }) => key));
  return (labels) => {
    let found = 0;
    for (const key of Object.keys(labels)) {
      if (byKey.get(key)?.some((requirement) => !satisfies(requirement, labels[key]))) return false;
      if (needed.has(key)) found++;
    }
    return found === needed.size;
  };
}

export interface SortOrder {
  /** Absent to sort by name. */
  property?: string;
  descending: boolean;
}

export interface SortKey {
  name: string;
  rank?: bigint;
}

/** Clusters that lack the property come last in either direction, and ties go by name. */
export function compareBy({ property, descending }: SortOrder): (a: SortKey, b: SortKey) => number {
  const sign = descending ? -1 : 1;
  return (a, b) => {
    if (property === undefined) return sign * compareText(a.name, b.name);
    if (a.rank === b.rank) return compareText(a.name, b.name);
    if (a.rank === undefined || b.rank === undefined) return a.rank === undefined ? 1 : -1;
    return a.rank < b.rank ? -sign : sign;
  };
}
