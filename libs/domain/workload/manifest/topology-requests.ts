import { LABEL_KEY } from '../../kubernetes/label-selector.js';
import { getOrCreate } from '../../lookup.js';
import type { TopologyGroup } from '../topology.js';
import type { Field } from './field.js';
import type { FoundPodSet } from './reader.js';

export const REQUIRED_TOPOLOGY = 'kueue.x-k8s.io/podset-required-topology';

export type TopologyRequest = NonNullable<FoundPodSet['topology']>;

/** What Kueue's annotation asks for, if that is one domain for the whole pod set. */
export function kueueRequestOf(
  { queuedInParts, kueuePodSet }: FoundPodSet,
  template: Field,
): TopologyRequest | undefined {
  const annotations = template.at('metadata', 'annotations');
  const label = annotations.at(REQUIRED_TOPOLOGY).text;
  if (!label || queuedInParts || !LABEL_KEY.test(label)) return undefined;
  return { within: { label }, group: annotations.at('kueue.x-k8s.io/podset-group-name').text ?? kueuePodSet };
}

/** A group's name holds within one workload only. */
export function topologyGroupsOf(
  podSets: readonly { workloadIndex: number; topology: TopologyRequest[] }[],
): TopologyGroup[] {
  const groups = new Map<string, TopologyGroup>();
  podSets.forEach(({ workloadIndex, topology }, index) => {
    for (const { within, group } of topology) {
      const key = JSON.stringify([workloadIndex, group ?? index, within]);
      const members = getOrCreate(groups, key, () => ({ podSets: [], within })).podSets;
      if (!members.includes(index)) members.push(index);
    }
  });
  return [...groups.values()];
}
