import { type Condition, nextConditions } from './conditions.js';
import type { Inbox } from '../snapshot/inbox.js';
import type { ClusterFigures } from './resource-figures.js';
import { OPTIONAL_SECTIONS, type OptionalSectionName } from '../snapshot/sections.js';

/** The things that age apart. `table` covers the resource figures too. */
export const ASPECTS = ['nodes', 'table', 'version', ...OPTIONAL_SECTIONS] as const;
export type Aspect = (typeof ASPECTS)[number];

export type ObservationTimes = Partial<Record<Aspect | 'heartbeat', number>>;

/** `nodes` is the last good node list; `tableNodes` and `usage` together are the per-node table. */
export type PartName = 'nodes' | 'tableNodes' | 'usage' | OptionalSectionName;

export interface Figures {
  nodeCounts?: { all: number; ready: number; virtual: number };
  resources?: Record<string, ClusterFigures>;
}

/** Everything about a cluster's state that moves its revision. Observation times do not, and are kept apart. */
export interface Summary extends Figures {
  kubernetesVersion?: string;
  clusterUid?: string;
  stale: Aspect[];
  errors: Inbox['errors'];
  conditions: Condition[];
}

export function observationTimes({ receivedAt, held, pair, kubernetesVersion }: Inbox): ObservationTimes {
  return {
    heartbeat: receivedAt,
    nodes: held.nodes?.observedAt,
    table: pair?.observedAt,
    version: kubernetesVersion?.observedAt,
    ...Object.fromEntries(OPTIONAL_SECTIONS.map((name) => [name, held[name]?.observedAt])),
  };
}

interface Evidence {
  inbox: Inbox;
  clusterUid?: string;
  silent: boolean;
  /** Those that were worked out anew. The others are kept. */
  figures: Figures;
}

export function nextSummary(before: Summary | undefined, evidence: Evidence, now: number): Summary {
  const { inbox, clusterUid, silent, figures } = evidence;
  const times = observationTimes(inbox);
  return {
    nodeCounts: figures.nodeCounts ?? before?.nodeCounts,
    resources: figures.resources ?? before?.resources,
    kubernetesVersion: inbox.kubernetesVersion?.value,
    clusterUid,
    stale: ASPECTS.filter(
      (aspect) => times[aspect] !== undefined && (silent || times[aspect] !== inbox.receivedAt),
    ),
    errors: inbox.errors,
    conditions: nextConditions(before?.conditions ?? [], inbox, silent, now),
  };
}
