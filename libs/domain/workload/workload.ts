import { type PodSet, preparePodSet } from './pod-set.js';
import type { WorkloadTemplate } from './pod-template.js';
import type { TierLevel, TopologyGroup } from './topology.js';
import type { WrittenWorkload } from './written-workload.js';

/** What is to be run. All of its pod sets together are one copy. */
export interface Workload {
  podSets: PodSet[];
  together?: TopologyGroup[];
}

/** The workload of one template, whose copy is a single replica. */
export function prepareWorkload(template: WorkloadTemplate): Workload {
  return { podSets: [preparePodSet(template)] };
}

/** The workload at its manifests' counts. The request's `namespace` comes before theirs. */
export function workloadOf(
  { podSets, together = [] }: Pick<WrittenWorkload, 'podSets' | 'together'>,
  { namespace, topologyKey }: { namespace?: string; topologyKey?: string } = {},
): Workload {
  const whole =
    topologyKey === undefined ? [] : [{ podSets: [...podSets.keys()], within: { label: topologyKey } }];
  return {
    podSets: podSets.map(({ name, count, template }) =>
      preparePodSet({ ...template, namespace: namespace ?? template.namespace }, count, name),
    ),
    together: [...whole, ...together],
  };
}

/** The levels of HyperNodes that the workload is to be kept within. */
export function tiersOf({ together = [] }: Workload): TierLevel[] {
  return together.flatMap(({ within }) => ('label' in within ? [] : [within]));
}
