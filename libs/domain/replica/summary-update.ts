// What a worker writes for one cluster, given what it read. Nothing here waits for anything.
import { type HistoryEntry, historyEntry, type Lapse } from '../history/entry.js';
import {
  areSameLogs,
  type ClusterLogs,
  type Damage,
  listLogs,
  logsOf,
  type SectionLog,
} from '../snapshot/delta-log.js';
import type { Inbox } from '../snapshot/inbox.js';
import { isOverdue } from '../snapshot/overdue.js';
import {
  type Figures,
  nextSummary,
  type ObservationTimes,
  observationTimes,
  type Summary,
  SUMMARY_FORMAT,
} from '../summary/summary.js';
import type { ClusterReplica } from './cluster-replica.js';
import { isSameFingerprint, summarise } from './summarise.js';

/** A cluster's inbox, and what was last made of it. */
export interface StoredCluster {
  inbox: Inbox;
  damage: Damage;
  clusterUid: string | null;
  silent: boolean;
  staleAfterMs: number;
  /** Since when the hub has been taking snapshots without a break. */
  ingestOpenedAt: Date;

  summary: Summary | null;
  /** The inbox version that the summary stands for. */
  summarisedVersion: number;
  format: number;
  logs: ClusterLogs | null;
  /** Null in format 1. */
  fingerprint: string | null;
  times: ObservationTimes;
  wasSilent: boolean;
}

export interface SummaryUpdate {
  times: ObservationTimes;
  // These two are absent where the contents were not looked at.
  logs?: ClusterLogs;
  fingerprint?: string;
  /** Absent if nothing has changed but the times. */
  summary?: Summary;
  history?: HistoryEntry;
}

export function hasNews({ inbox, summarisedVersion, silent, wasSilent, format }: StoredCluster): boolean {
  return inbox.version > summarisedVersion || silent !== wasSilent || format < SUMMARY_FORMAT;
}

/** False after a heartbeat, which is summarised without the cluster's contents. */
export function needsContents(stored: StoredCluster): boolean {
  return stored.format < SUMMARY_FORMAT || haveLogsMoved(stored);
}

/** A log of the inbox that is known to be damaged, if there is one. */
export function damagedLogOf({ inbox, damage }: StoredCluster): SectionLog | undefined {
  return listLogs(inbox).find(({ section, first }) => damage[section] === first);
}

export function updateAfterHeartbeat(stored: StoredCluster, now: number): SummaryUpdate {
  return update(stored, stored.inbox, observationTimes(stored.inbox), now);
}

/** Takes a replica that is at the inbox's logs. */
export function updateFromContents(
  stored: StoredCluster,
  replica: ClusterReplica,
  now: number,
): SummaryUpdate {
  const { figures, fingerprint } = summarise(replica);
  const hasChanged =
    stored.fingerprint === null ? haveLogsMoved(stored) : !isSameFingerprint(stored.fingerprint, fingerprint);
  const { inbox } = stored;
  return {
    ...update(stored, inbox, observationTimes(inbox), now, figures, hasChanged),
    logs: logsOf(inbox),
    fingerprint,
  };
}

/** Keeps the figures and their times, so that they are stale, and says why. */
export function updateWhileDamaged(
  stored: StoredCluster,
  { section }: SectionLog,
  now: number,
): SummaryUpdate {
  const { heartbeat, version } = observationTimes(stored.inbox);
  const error = {
    reason: 'Damaged',
    message: `The hub cannot read its stored ${section}, and has asked for them again.`,
  };
  const errors = { ...stored.inbox.errors, [section]: error };
  return update(stored, { ...stored.inbox, errors }, { ...stored.times, heartbeat, version }, now);
}

function haveLogsMoved({ inbox, logs }: StoredCluster): boolean {
  return !areSameLogs(inbox, logs ?? { held: {} });
}

function update(
  stored: StoredCluster,
  inbox: Inbox,
  times: ObservationTimes,
  now: number,
  figures?: Figures,
  haveContentsChanged = false,
): SummaryUpdate {
  const before = stored.summary ?? undefined;
  const { silent, clusterUid } = stored;
  const summary = nextSummary(
    before,
    { inbox, times, silent, figures, clusterUid: clusterUid ?? undefined },
    now,
  );
  const isSame = !haveContentsChanged && JSON.stringify(summary) === JSON.stringify(before);
  const isStillOverdue = !silent && isOverdue(times.heartbeat, stored.staleAfterMs, now);
  const lapse = isStillOverdue ? undefined : lapseUntil(stored, times, now);
  if (isSame && !lapse) return { times };
  const history = historyEntry(before, summary, { now, isOverdue: isStillOverdue, lapse });
  return { times, summary: isSame ? undefined : summary, history };
}

/** While the hub or its workers are down, nothing can record that the figures have gone stale. So it is done afterwards. */
function lapseUntil(stored: StoredCluster, { heartbeat }: ObservationTimes, now: number): Lapse | undefined {
  const { wasSilent, staleAfterMs, ingestOpenedAt } = stored;
  const last = stored.times.heartbeat;
  if (wasSilent || last === undefined || !isOverdue(last, staleAfterMs, now)) return undefined;
  return { since: last + staleAfterMs, isOfHub: heartbeat !== last || ingestOpenedAt.getTime() > last };
}
