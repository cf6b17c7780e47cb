import type { Inbox } from '../snapshot/inbox.js';
import { OPTIONAL_SECTIONS } from '../snapshot/sections.js';
import { type Condition, nextConditions } from './conditions.js';
import type { ClusterFigures } from './resource-figures.js';

/**
 * Raise this with any change to how figures are counted or to what a summary holds. Workers then work out every
 * stored summary of a lower format again, also those of clusters that send nothing.
 */
export const SUMMARY_FORMAT = 4;

/** The things that age apart. `table` is the stored name for the last consistent snapshot and its resource figures. */
export const ASPECTS = ['nodes', 'table', 'version', ...OPTIONAL_SECTIONS] as const;
export type Aspect = (typeof ASPECTS)[number];

export type ObservationTimes = Partial<Record<Aspect | 'heartbeat', number>>;

/** What a summary says of a cluster's contents. */
export interface Figures {
  nodeCounts?: { all: number; ready: number; virtual: number };
  resources?: Record<string, ClusterFigures>;
  /** How many resources `resources` leaves out, and the first few of them. Absent if there are none. */
  unlistedResources?: { count: number; examples: string[] };
}

/** What the API shows of a cluster's snapshots. A change to it is a new revision, so the ages are kept apart. */
export interface Summary extends Figures {
  kubernetesVersion?: string;
  clusterUid?: string;
  stale: Aspect[];
  errors: Inbox['errors'];
  conditions: Condition[];
  /** Which objects were cut down to the limits. */
  warnings?: string[];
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
  times: ObservationTimes;
  clusterUid?: string;
  silent: boolean;
  /** Absent to keep those of the summary before. */
  figures?: Figures;
}

export function nextSummary(before: Summary | undefined, evidence: Evidence, now: number): Summary {
  const { inbox, times, clusterUid, silent, figures = before } = evidence;
  const warnings = [inbox, ...Object.values(inbox.held)].flatMap((source) => source.warnings ?? []);
  return {
    nodeCounts: figures?.nodeCounts,
    resources: figures?.resources,
    unlistedResources: figures?.unlistedResources,
    kubernetesVersion: inbox.kubernetesVersion?.value,
    clusterUid,
    stale: ASPECTS.filter(
      (aspect) => times[aspect] !== undefined && (silent || times[aspect] !== inbox.receivedAt),
    ),
    errors: inbox.errors,
    conditions: nextConditions(before?.conditions ?? [], inbox, silent, now),
    warnings: warnings.length > 0 ? warnings : undefined,
  };
}

/** What the cluster's figures leave out, if anything. */
export function warningsOf({ warnings, unlistedResources }: Summary): string[] | undefined {
  if (!unlistedResources) return warnings;
  const { count, examples } = unlistedResources;
  const unlisted = `the figures leave out the ${count} resources that the fewest nodes offer, such as ${examples.join(', ')}`;
  return [...(warnings ?? []), unlisted];
}
