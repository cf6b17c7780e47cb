import { type PodSet, preparePodSet } from './pod-set.js';
import type { TierLevel, TopologyGroup } from './topology.js';
import type { WrittenWorkload } from './written-workload.js';

/** What is to be run. All of its pod sets together are one copy. */
export interface Workload {
  podSets: PodSet[];
  together?: TopologyGroup[];
}

/** The workload at its manifests' counts. The request's `namespace` comes before theirs. */
export function workloadOf(
  written: Pick<WrittenWorkload, 'podSets' | 'together'>,
  { namespace, topologyKey }: { namespace?: string; topologyKey?: string } = {},
): Workload {
  return {
    podSets: written.podSets.map(({ name, count, template }) =>
      preparePodSet({ ...template, namespace: namespace ?? template.namespace }, count, name),
    ),
    together: togetherOf(written, topologyKey),
  };
}

/** The levels of HyperNodes that the workload is to be kept within. */
export function tiersOf({ together = [] }: Workload): TierLevel[] {
  return together.flatMap(({ within }) => ('label' in within ? [] : [within]));
}

/** The manifests' topology groups, and one of all the pod sets for a request's `topologyKey`. */
export function togetherOf(
  { podSets, together = [] }: Pick<WrittenWorkload, 'podSets' | 'together'>,
  topologyKey: string | undefined,
): TopologyGroup[] {
  if (topologyKey === undefined) return together;
  return [{ podSets: [...podSets.keys()], within: { label: topologyKey } }, ...together];
}
