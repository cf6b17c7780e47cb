import type { Requirement } from '../kubernetes/objects.js';
import { matchesLabels } from '../kubernetes/label-selector.js';
import { compareText } from '../ordering.js';
import type { Candidate } from './candidate.js';
import { meetsProperty, type PropertyRequirement } from './property-selector.js';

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
