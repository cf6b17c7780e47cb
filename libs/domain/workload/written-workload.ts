import { podRequests } from '../kubernetes/pod-requests.js';
import { formatAmount } from '../kubernetes/quantity.js';
import { sortedEntries } from '../ordering.js';
import { claimedDevices } from './device-claims.js';
import type { Count } from './manifest/counts.js';
import type { Reading } from './manifest/reader.js';
import { withDefaultRequests } from './pod-resources.js';
import type { CountedPodSet, WorkloadTemplate } from './pod-template.js';
import type { TopologyGroup } from './topology.js';

const MAX_WARNINGS = 20;
const MAX_WARNING_LENGTH = 500;

export interface WrittenPodSet {
  name: string;
  count: number;
  template: WorkloadTemplate;
}

/** What a request's manifests say, validated. */
export interface WrittenWorkload extends Pick<Reading, 'cohesion'> {
  /** Such as `Deployment web`, or `Deployment api, StatefulSet db`. */
  title: string;
  /** One at least, each with a name of its own. */
  podSets: WrittenPodSet[];
  together?: TopologyGroup[];
  countSource: Count['source'];
  /** What was given and not used. */
  warnings: string[];
  /** Where a single Deployment or its like stands beside operators' kinds: the same without those. */
  alone?: WrittenWorkload;
}

/** What an answer says was counted. */
export function countedWorkload({ podSets }: WrittenWorkload): { podSets: CountedPodSet[] } {
  return {
    podSets: podSets.map(({ name, count, template }) => {
      const amounts = sortedEntries(podRequests({ spec: withDefaultRequests(template.spec) }))
        .filter(([resource]) => resource !== 'pods')
        .map(([resource, amount]): [string, string] => [resource, formatAmount(resource, amount)]);
      return { name, count, requests: { ...Object.fromEntries(amounts), ...claimedDevices(template.spec) } };
    }),
  };
}

/** Keeps an answer small whatever the input holds. */
export function boundedWarnings(warnings: readonly string[]): string[] {
  const shown = warnings
    .slice(0, MAX_WARNINGS)
    .map((each) => (each.length > MAX_WARNING_LENGTH ? `${each.slice(0, MAX_WARNING_LENGTH - 3)}...` : each));
  const hidden = warnings.length - shown.length;
  return hidden > 0 ? [...shown, `${hidden} more warnings about the workload are not shown`] : shown;
}
