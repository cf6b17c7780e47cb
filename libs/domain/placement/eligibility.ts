import { formatDuration } from '../kubernetes/duration.js';
import type { Candidate } from '../selection/candidate.js';

const DEFAULT_MAX_AGE_MS = 5 * 60_000;

/** A cluster that is not Ready, or whose figures are too old to act on. */
export interface Outage {
  reasons: string[];
  /** When the earliest of the reasons began to hold. */
  since: number;
}

/**
 * Undefined for an eligible cluster. Without `maxAge`, figures may be 5 minutes old, or as old as the cluster's
 * `staleAfter` if that is longer. Figures that are flagged stale count until then.
 */
export function outageOf(cluster: Candidate, maxAge: number | undefined, now: number): Outage | undefined {
  const { ready, readyChangedAt, observedAt, staleAfterMs } = cluster;
  const limit = maxAge ?? Math.max(DEFAULT_MAX_AGE_MS, staleAfterMs);
  const reasons = ready === 'True' ? [] : [`Ready is ${ready}`];
  if (observedAt === undefined) reasons.push('it has no figures yet');
  let since = reasons.length > 0 ? Math.min(readyChangedAt, now) : now;
  if (observedAt !== undefined && now - observedAt > limit) {
    const time = new Date(observedAt).toISOString();
    reasons.push(`its figures, from ${time}, are older than maxAge (${formatDuration(limit)})`);
    since = Math.min(since, observedAt + limit);
  }
  return reasons.length > 0 ? { reasons, since } : undefined;
}

/** Why a cluster can take no new replicas or reservations. Empty if it can. */
export function ineligibility(cluster: Candidate, maxAge: number | undefined, now: number): string[] {
  return outageOf(cluster, maxAge, now)?.reasons ?? [];
}
