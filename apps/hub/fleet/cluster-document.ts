import type { Cluster } from '#contracts/cluster.js';
import { customPropertiesIn, settingsIn } from '#domain/cluster/cluster-settings.js';
import { conditionsBeforeFirstSnapshot } from '#domain/summary/conditions.js';
import { formatDuration } from '#domain/kubernetes/duration.js';
import { BUILT_IN_PROPERTIES } from '#domain/summary/properties.js';
import { warningsOf } from '#domain/summary/summary.js';
import type { ClusterFacts } from './cluster-facts.js';

/** What is read from a cluster's nodes, since its summary does not have it. */
export type Findings = Pick<
  Cluster,
  'fragmentation' | 'notReady' | 'cordoned' | 'overcommitted' | 'timeSliced'
>;

/** A cluster as the API shows it. */
export function clusterDocument(
  cluster: ClusterFacts,
  { resources, fragmentation, ...others }: Findings & Pick<Cluster, 'resources' | 'devices'>,
  now: number,
): Cluster {
  const {
    name,
    labels,
    taints,
    staleAfterMs,
    nodePools,
    summary,
    createdAt,
    properties: stored,
  } = cluster.record;
  const { heartbeat } = cluster.observationTimes;

  const properties: Cluster['properties'] = {};
  for (const { name, aspect, read } of BUILT_IN_PROPERTIES) {
    const value = summary ? read(summary) : undefined;
    const age = cluster.ageOf(aspect, now);
    if (value !== undefined && age) properties[name] = { value: String(value), ...age };
  }
  for (const [name, { value, setAt }] of Object.entries(customPropertiesIn(stored))) {
    properties[name] = { value, observationTime: setAt, stale: false };
  }

  return {
    name,
    labels,
    taints,
    staleAfter: staleAfterMs === null ? undefined : formatDuration(staleAfterMs),
    ...settingsIn(stored),
    nodePools: nodePools?.length ? nodePools : undefined,
    clusterUid: summary?.clusterUid,
    revision: String(cluster.revision),
    lastHeartbeatTime: heartbeat === undefined ? undefined : new Date(heartbeat).toISOString(),
    properties,
    resources,
    fragmentation: fragmentation && { ...fragmentation, ...cluster.ageOf('table', now) },
    ...others,
    conditions: summary?.conditions ?? conditionsBeforeFirstSnapshot(createdAt.getTime()),
    warnings: summary ? warningsOf(summary) : undefined,
  };
}
