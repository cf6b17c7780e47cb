import type { ClusterState } from '../cluster/cluster-state.js';
import { workloadNameOf } from '../cluster/pod-owner.js';
import { getOrCreate } from '../lookup.js';

/**
 * How many of a workload's pods the scheduler had turned down by `time`, and has found no node for since. Of several
 * ReplicaSets only the newest counts, which is taken to be the one whose pods began to wait last. Undefined if the
 * cluster's agent does not report enough to tell.
 */
export function unschedulableReplicas(
  state: ClusterState,
  { kind, namespace, name }: Record<'kind' | 'namespace' | 'name', string>,
  time: number,
): number | undefined {
  if (!state.knows('podOwner', 'podScheduling')) return undefined;
  const byOwner = new Map<string, { first: number; pods: number }>();
  for (const { pod, count } of state.pods.unbound()) {
    const since = pod.unscheduled?.since;
    if (since === undefined || pod.namespace !== namespace) continue;
    if (workloadNameOf(pod) !== `${kind}/${name}`) continue;
    const waiting = getOrCreate(byOwner, pod.owner!.name, () => ({ first: since, pods: 0 }));
    waiting.first = Math.min(waiting.first, since);
    if (since <= time) waiting.pods += count;
  }
  return [...byOwner.values()].sort((a, b) => b.first - a.first || a.pods - b.pods)[0]?.pods ?? 0;
}
