import type { ApiEnablement } from '#domain/kubernetes/objects.js';
import type { Candidate } from '#domain/selection/candidate.js';
import { apiKindsOf, propertyValues } from '#domain/selection/property-values.js';
import type { CachedCluster } from './cached-cluster.js';

// These outlive heartbeats, and are worked out only if a selector asks.
const properties = new WeakMap<CachedCluster, ReturnType<typeof propertyValues>>();
const kinds = new WeakMap<ApiEnablement[], Set<string>>();

export function candidateOf(member: CachedCluster, now: number, hubStaleAfterMs: number): Candidate {
  const { name, labels, taints, summary, createdAt, staleAfterMs, properties: custom } = member.record;
  const ready = summary?.conditions.find(({ type }) => type === 'Ready');
  return {
    name,
    labels,
    taints,
    ready: ready?.status ?? 'Unknown',
    readyChangedAt: ready ? Date.parse(ready.lastTransitionTime) : createdAt.getTime(),
    staleAfterMs: staleAfterMs ?? hubStaleAfterMs,
    observedAt: member.observationTimes.table,
    stale: member.isStale('table', now) || member.isStale('nodes', now),
    property(property) {
      if (!properties.has(member)) properties.set(member, propertyValues(summary, custom));
      return properties.get(member)?.get(property);
    },
    get apiKinds() {
      const enablements = member.contents(now).apiEnablements?.value;
      if (enablements && !kinds.has(enablements)) kinds.set(enablements, apiKindsOf(enablements));
      return enablements && kinds.get(enablements);
    },
  };
}
