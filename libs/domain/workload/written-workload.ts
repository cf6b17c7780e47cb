import { podRequests } from '../kubernetes/pod-requests.js';
import type { ResourceList } from '../kubernetes/objects.js';
import { formatAmount } from '../kubernetes/quantity.js';
import { sortedEntries } from '../ordering.js';
import type { Count, Reading } from './manifest/reader.js';
import { withDefaultRequests } from './pod-resources.js';
import type { WorkloadTemplate } from './pod-template.js';

const MAX_WARNINGS = 20;
const MAX_WARNING_LENGTH = 500;

/** The name of a pod set whose manifest gives it none, as in Kueue. */
export const DEFAULT_POD_SET_NAME = 'main';

export interface WrittenPodSet {
  name: string;
  count: number;
  template: WorkloadTemplate;
}

/** What a request's manifests say, validated. */
export interface WrittenWorkload extends Pick<Reading, 'cohesion'> {
  /** Such as `Deployment web`. */
  title: string;
  podSets: [WrittenPodSet];
  countSource: Count['source'];
  /** What was given and not used. */
  warnings: string[];
}

/** A pod set as an answer shows it. */
export interface CountedPodSet {
  name: string;
  count: number;
  /** Of one pod, before any cluster's LimitRanges have added their defaults. */
  requests: ResourceList;
}

export function countedPodSet({ name, count, template }: WrittenPodSet): CountedPodSet {
  const amounts = podRequests({ spec: withDefaultRequests(template.spec) });
  amounts.delete('pods');
  const entries = sortedEntries(amounts).map(([resource, amount]): [string, string] => [
    resource,
    formatAmount(resource, amount),
  ]);
  return { name, count, requests: Object.fromEntries(entries) };
}

/** Keeps an answer small whatever the input holds. */
export function boundedWarnings(warnings: readonly string[]): string[] {
  const shown = warnings
    .slice(0, MAX_WARNINGS)
    .map((each) => (each.length > MAX_WARNING_LENGTH ? `${each.slice(0, MAX_WARNING_LENGTH - 3)}...` : each));
  const hidden = warnings.length - shown.length;
  return hidden > 0 ? [...shown, `${hidden} more warnings about the workload are not shown`] : shown;
}
