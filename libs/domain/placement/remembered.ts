// Placement for a caller that deletes whatever an answer leaves out, and does not say what runs where.
import type { Candidate } from '../selection/candidate.js';
import { isNoMatchingNode } from './unmatched.js';
import { objectionsTo } from './filters.js';
import type { PlacementDecision } from './place.js';
import type { PlacementQuery } from './policy.js';

/** This is stored data. */
export interface Share {
  cluster: string;
  replicas?: number;
  copies?: number;
}

/** As `tolerationSeconds`: an outage alone moves nothing. */
export const FOR_EVER = 100 * 365 * 86_400;

const SHOWN_CLUSTERS = 5;
const SHOWN_REASONS = 3;

/** What a share counts as in `current`. If it was of another unit or of none, it is taken to hold 1. */
export function countOf({ replicas, copies }: Share, query: { replicas?: number; copies?: number }): number {
  if (query.copies !== undefined) return copies ?? 1;
  return query.replicas === undefined ? 1 : (replicas ?? 1);
}

/** Whether it has been not Ready for so long. Only the time since `watchedSince` counts. */
export function isDownFor(seconds: number, cluster: Candidate, watchedSince: number, now: number): boolean {
  return cluster.ready !== 'True' && now - Math.max(cluster.readyChangedAt, watchedSince) >= seconds * 1000;
}

/**
 * Why the decision must not be acted on, if so. `kept` are the clusters of `current`. One of them may go only for what
 * a person did: an edit to the request, or to the cluster's labels or taints.
 */
export function whyUnsafe(
  {
    selected,
    rejected,
    shortfall,
  }: Pick<PlacementDecision, 'rejected' | 'shortfall'> & { selected: unknown[] },
  query: PlacementQuery,
  { kept, isEdited }: { kept: readonly Candidate[]; isEdited: boolean },
  now: number,
): string | undefined {
  if (selected.length === 0) return `no cluster can be selected${explained(rejected)}`;
  if (shortfall) {
    const { clusters, copies, replicas } = shortfall;
    const missing = Object.entries(copies ? { clusters, copies } : { clusters, replicas });
    const amounts = missing.flatMap(([unit, count]) => (count ? `${unit} by ${count}` : []));
    return `the fleet is short of ${amounts.join(' and of ')}${explained(rejected)}`;
  }
  const byName = new Map(kept.map((cluster) => [cluster.name, cluster]));
  const lost = rejected.filter(({ name, reasons }) => {
    const cluster = byName.get(name);
    if (!cluster || objectionsTo(cluster, { ...query, apiKinds: [] }, now).toRunning.length > 0) return false;
    // A pool that has scaled to zero looks the same as a selector that was edited.
    return !isEdited || reasons.some(isNoMatchingNode);
  });
  if (lost.length === 0) return undefined;
  return `this would drop a cluster that runs the application${explained(lost)}. To place it anew, forget its choice`;
}

function explained(rejected: PlacementDecision['rejected']): string {
  const shown = rejected
    .slice(0, SHOWN_CLUSTERS)
    .map(({ name, reasons }) => `${name}: ${reasons.slice(0, SHOWN_REASONS).join(', ')}`);
  if (rejected.length > shown.length) shown.push(`and ${rejected.length - shown.length} more`);
  return shown.length > 0 ? ` (${shown.join('; ')})` : '';
}
