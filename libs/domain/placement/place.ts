import type { Fit } from '../fit/fit.js';
import { own } from '../lookup.js';
import { compareText } from '../ordering.js';
import type { Candidate } from '../selection/candidate.js';
import type { Steps } from '../steps.js';
import { divideTodayFirst, withOneEach } from './division.js';
import { ineligibility } from './eligibility.js';
import { lackOfRoom, matchesByLabel, objectionsTo, roomOf } from './filters.js';
import { type Move, movesOf, UNREGISTERED } from './moves.js';
import { pickN } from './pick.js';
import type { ClusterFit, Contender, PlacementQuery, Rejected, Tolerated } from './policy.js';
import { Rejections } from './rejections.js';
import { Scores, type ScoreTerm } from './scores.js';
import { Spread } from './spread.js';
import { unknownNames } from './warnings.js';

export interface Selected extends Pick<Fit, 'nodeAffinity'> {
  name: string;
  score: number;
  scoreTerms?: ScoreTerm[];
  replicas?: number;
  copies?: number;
  /** The further replicas that fit, before this placement. */
  fit?: number;
  /** The further copies that fit, if the unit is a copy. */
  fitCopies?: number;
  /** How many of its share have room only on nodes that a pool would add. */
  onNewNodes?: number;
  notEvaluated?: string[];
  stale: boolean;
  observationTime?: string;
  tolerated?: Tolerated;
}

export interface PlacementDecision {
  /** By score, then name. */
  selected: Selected[];
  /** By name. */
  rejected: (Rejected & Partial<Pick<Selected, 'score' | 'scoreTerms'>>)[];
  /** Present if the query has `current`. */
  moves?: Move[];
  shortfall?: { clusters?: number; replicas?: number; copies?: number };
  warnings?: string[];
}

/** Takes a cluster's position in the fleet. */
type FitIn = (index: number, include?: PlacementQuery['include']) => Steps<ClusterFit>;

/**
 * Filters, scores, picks and divides. `fitIn` is given if there is a workload, and is called once for each
 * cluster that passes the other filters. With scale-up, all is done again if the room that exists is not enough.
 */
export function* place(
  fleet: readonly Candidate[],
  query: PlacementQuery,
  now: number,
  fitIn?: FitIn,
): Steps<PlacementDecision> {
  const { include, policy, replicas, division } = query;
  if (!fitIn || !include?.length) return yield* decide(fleet, query, now, fitIn);
  const wantsEveryCluster =
    policy.numberOfClusters === undefined && (replicas === undefined || division === 'Duplicated');
  const today = wantsEveryCluster ? undefined : yield* decide(fleet, query, now, fitIn);
  return today && !today.shortfall
    ? today
    : yield* decide(fleet, query, now, (index) => fitIn(index, include));
}

function* decide(
  fleet: readonly Candidate[],
  query: PlacementQuery,
  now: number,
  fitIn?: FitIn,
): Steps<PlacementDecision> {
  const { policy, replicas, division, weights, unit = 'replica' } = query;
  const rejections = new Rejections();

  const unknown = new Set(policy.clusterNames);
  if (unknown.size > 0) for (const { name } of fleet) unknown.delete(name);
  for (const name of unknown) rejections.add(name, [UNREGISTERED]);

  const eligible = fleet.filter((cluster) => ineligibility(cluster, query.maxAge, now).length === 0);
  const scores = yield* Scores.among(policy.preferred, eligible);
  const ranked = yield* rank(fleet, query, now, fitIn, scores, rejections);
  const picked = yield* pick(fleet, ranked, query, rejections);
  const takers = picked.map((each) => ({ ...each, weight: own(weights, each.cluster.name) ?? 1 }));
  let shares = replicas === undefined ? undefined : divideTodayFirst(replicas, division, takers);
  const namesClusters = (policy.numberOfClusters ?? policy.clusterNames) !== undefined;
  if (shares && query.holdsOn && namesClusters && division !== 'Aggregated')
    shares = withOneEach(shares, takers);

  const selected: Selected[] = [];
  picked.forEach(({ cluster, score, fit, roomToday, tolerated }, index) => {
    const { name, observedAt } = cluster;
    if (shares?.[index] === 0) return rejections.add(name, [whyNoShare(query)]);
    selected.push({
      name,
      score,
      replicas: shares?.[index],
      fit: fit?.replicas,
      fitCopies: unit === 'copy' ? fit?.copies : undefined,
      onNewNodes: fit?.withScaleUp && (Math.max(0, (shares?.[index] ?? 1) - roomToday) || undefined),
      notEvaluated: fit?.notEvaluated,
      nodeAffinity: query.nodeGroup ? fit?.nodeAffinity : undefined,
      stale: cluster.stale || fit?.stale === true,
      observationTime:
        fit?.observationTime ?? (observedAt === undefined ? undefined : new Date(observedAt).toISOString()),
      tolerated,
    });
  });
  const rejected: PlacementDecision['rejected'] = rejections.byName();
  selected.sort((a, b) => b.score - a.score || compareText(a.name, b.name));
  if (policy.preferred.length > 0) yield* explainScores([...selected, ...rejected], ranked, scores);
  const warnings = [...(yield* unknownNames(query, fleet)), ...rejections.warnings(), ...scores.warnings()];
  return {
    selected,
    rejected,
    moves: query.current && movesOf(query, picked, shares, rejected),
    shortfall: shortfallOf(query, picked.length, shares),
    warnings: warnings.length > 0 ? warnings : undefined,
  };
}

function whyNoShare({ replicas, division, unit = 'replica' }: PlacementQuery): string {
  if (replicas === 0) return `no ${unit} was asked for`;
  return division === 'Aggregated'
    ? `other clusters hold every ${unit}, and Aggregated uses as few as it can`
    : `its share of the ${replicas} rounded to zero`;
}

/** A cluster that failed a filter has no score. */
function* explainScores(entries: Partial<Selected>[], ranked: readonly Contender[], scores: Scores): Steps {
  const byName = new Map(ranked.map((each) => [each.cluster.name, each]));
  for (const entry of entries) {
    const contender = byName.get(entry.name!);
    if (!contender) continue;
    entry.score = contender.score;
    entry.scoreTerms = scores.explain(contender.cluster);
    yield;
  }
}

/** The clusters that pass the filters: those with the most replicas now first, with scale-up then those with the most room today, then by score and name. */
function* rank(
  fleet: readonly Candidate[],
  query: PlacementQuery,
  now: number,
  fitIn: FitIn | undefined,
  scores: Scores,
  rejections: Rejections,
): Steps<Contender[]> {
  const most = query.division === 'Duplicated' ? (query.replicas ?? Infinity) : Infinity;
  const contenders: Contender[] = [];
  for (const [index, cluster] of fleet.entries()) {
    yield;
    const current = own(query.current, cluster.name) ?? 0;
    const { toRunning, toScheduling, tolerated } = objectionsTo(cluster, query, now);
    if (toRunning.length > 0 || (toScheduling.length > 0 && current === 0)) {
      rejections.add(cluster.name, toRunning.concat(toScheduling));
      continue;
    }
    const fit = fitIn && (yield* fitIn(index));
    const reasons = fit && current === 0 ? lackOfRoom(fit, query) : (!tolerated && fit?.unmatched) || [];
    if (reasons.length > 0) {
      rejections.add(cluster.name, reasons);
      continue;
    }
    const roomBy = (count: Parameters<typeof roomOf>[0] | undefined): number =>
      Math.min(most, current + (toScheduling.length > 0 || !count ? 0 : (roomOf(count, query) ?? 0)));
    const [room, roomToday] = [roomBy(fit?.withScaleUp ?? fit), roomBy(fit)];
    contenders.push({ cluster, score: scores.of(cluster), current, room, roomToday, fit, tolerated });
  }
  const usesNewNodes = contenders.some(({ room, roomToday }) => room > roomToday);
  const realRoom = ({ roomToday }: Contender): number =>
    usesNewNodes ? Math.min(roomToday, query.replicas ?? 1) : 0;
  return contenders.sort(
    (a, b) =>
      b.current - a.current ||
      realRoom(b) - realRoom(a) ||
      b.score - a.score ||
      compareText(a.cluster.name, b.cluster.name),
  );
}

function* pick(
  fleet: readonly Candidate[],
  ranked: Contender[],
  query: PlacementQuery,
  rejections: Rejections,
): Steps<Contender[]> {
  const count = query.policy.numberOfClusters;
  if (count === undefined) return ranked;
  // As in kube-scheduler, a topology domain counts towards the skew even if its clusters are full, tainted or down.
  const inScope: Candidate[] = [];
  for (const cluster of query.policy.spread.length > 0 ? fleet : []) {
    if (matchesByLabel(query.policy, cluster)) inScope.push(cluster);
    yield;
  }
  const spreads = query.policy.spread.map((constraint) => new Spread(constraint, inScope));
  const picked = new Set(yield* pickN(ranked, count, spreads, replicasWanted(query, count), query.holdsOn));
  for (const contender of ranked) {
    if (picked.has(contender)) continue;
    const { cluster, score } = contender;
    rejections.add(
      cluster.name,
      picked.size === count
        ? [`not among the ${count} picked (score ${score})`]
        : spreads.flatMap((spread) => spread.objection(cluster) ?? []),
    );
  }
  return ranked.filter((contender) => picked.has(contender));
}

function replicasWanted({ replicas = 0, division }: PlacementQuery, clusters: number): number {
  return division === 'Duplicated' ? replicas * clusters : replicas;
}

function shortfallOf(
  query: PlacementQuery,
  picked: number,
  shares: number[] = [],
): PlacementDecision['shortfall'] {
  const wanted = query.policy.numberOfClusters ?? query.policy.clusterNames?.size;
  const clusters = (wanted ?? picked) - picked;
  const replicas = shares.reduce(
    (left, share) => left - share,
    replicasWanted(query, wanted ?? (picked || 1)),
  );
  return clusters || replicas
    ? { clusters: clusters || undefined, replicas: replicas || undefined }
    : undefined;
}
