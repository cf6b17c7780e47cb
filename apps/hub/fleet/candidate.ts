import type { Candidate } from '#domain/selection/candidate.js';
import type { ClusterFacts } from './cluster-facts.js';

/** A cluster as selectors and placement see it. */
export function candidateOf(
  cluster: ClusterFacts,
  now: number,
  { property, apiKinds }: Pick<Candidate, 'property' | 'apiKinds'>,
): Candidate {
  const { name, labels, taints, summary, createdAt } = cluster.record;
  const ready = summary?.conditions.find(({ type }) => type === 'Ready');
  return {
    name,
    labels,
    taints,
    ready: ready?.status ?? 'Unknown',
    readyChangedAt: ready ? Date.parse(ready.lastTransitionTime) : createdAt.getTime(),
    staleAfterMs: cluster.staleAfterMs,
    observedAt: cluster.observationTimes.table,
    stale: cluster.isStale('table', now) || cluster.isStale('nodes', now),
    property,
    apiKinds,
  };
}
