import { formatDuration } from '../kubernetes/duration.js';
import type { Candidate } from '../selection/candidate.js';

export const DEFAULT_MAX_AGE_MS = 5 * 60_000;

/** Why a cluster's figures cannot be acted on. Stale ones can, so that a passing failure moves no work. */
export function ineligibility({ ready, observedAt }: Candidate, maxAge: number, now: number): string[] {
  const reasons = ready === 'True' ? [] : [`Ready is ${ready}`];
  if (observedAt === undefined) reasons.push('it has no figures yet');
  else if (now - observedAt > maxAge) {
    const time = new Date(observedAt).toISOString();
    reasons.push(`its figures, from ${time}, are older than maxAge (${formatDuration(maxAge)})`);
  }
  return reasons;
}
