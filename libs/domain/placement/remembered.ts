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

type Decision = Pick<PlacementDecision, 'rejected' | 'shortfall'> & {
  selected: { name: string; nodeAffinity?: object }[];
};

/** What the answer before rested on. */
interface Before {
  /** The clusters of `current`. */
  kept: readonly Candidate[];
  apiKinds?: string[];
}

/** Why the decision must not be acted on, if so. */
export function whyUnsafe(
  decision: Decision,
  query: PlacementQuery & { copies?: number },
  before: Before,
  now: number,
): string | undefined {
  const { selected, rejected, shortfall } = decision;
  if (selected.length === 0) return `no cluster can be selected${explained(rejected)}`;
  const { policy, division, nodeGroup } = query;
  const wanted =
    division === 'Aggregated' ? undefined : (policy.numberOfClusters ?? policy.clusterNames?.size);
  const missing = Object.entries({
    clusters: shortfall?.clusters ?? (wanted ?? selected.length) - selected.length,
    ...(shortfall?.copies ? { copies: shortfall.copies } : { replicas: shortfall?.replicas }),
  }).flatMap(([unit, count]) => (count ? `${unit} by ${count}` : []));
  if (missing.length > 0) return `the fleet is short of ${missing.join(' and of ')}${explained(rejected)}`;

  const unpinned = nodeGroup && selected.find(({ nodeAffinity }) => !nodeAffinity);
  if (unpinned) return `the nodes of the node group ${nodeGroup} in ${unpinned.name} are not known`;
  const lost = lostByNoEdit(rejected, query, before, now);
  if (lost.length === 0) return undefined;
  return `this would drop a cluster that runs the application${explained(lost)}. To place it anew, forget its choice`;
}

/** A cluster may go only for what a person did: to its labels or taints, to what is asked of it, or to the amount. */
function lostByNoEdit(
  rejected: Decision['rejected'],
  query: PlacementQuery & { copies?: number },
  before: Before,
  now: number,
): Decision['rejected'] {
  const { policy, division, current = {}, copies = query.replicas ?? Infinity } = query;
  const running = Object.values(current).reduce((sum, count) => sum + count, 0);
  const asksForLess =
    (policy.numberOfClusters ?? Infinity) < before.kept.length ||
    (division !== 'Duplicated' && copies < running);
  // An aggregated API that is down for a moment is not served either.
  const apiKinds = query.apiKinds?.filter((kind) => !before.apiKinds?.includes(kind));
  const byName = new Map(before.kept.map((cluster) => [cluster.name, cluster]));
  const objects = (cluster: Candidate, asked: PlacementQuery): boolean =>
    objectionsTo(cluster, asked, now).toRunning.length > 0;
  return rejected.filter(({ name, reasons }) => {
    const cluster = byName.get(name);
    if (!cluster || objects(cluster, { ...query, apiKinds })) return false;
    // A pool that has scaled to zero looks the same as a selector that was edited.
    return !asksForLess || objects(cluster, query) || reasons.some(isNoMatchingNode);
  });
}

function explained(rejected: PlacementDecision['rejected']): string {
  const shown = rejected
    .slice(0, SHOWN_CLUSTERS)
    .map(({ name, reasons }) => `${name}: ${reasons.slice(0, SHOWN_REASONS).join(', ')}`);
  if (rejected.length > shown.length) shown.push(`and ${rejected.length - shown.length} more`);
  return shown.length > 0 ? ` (${shown.join('; ')})` : '';
}
