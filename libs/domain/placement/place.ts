import type { Fit } from '../fit/fit.js';
import { own } from '../lookup.js';
import { compareText } from '../ordering.js';
import type { Candidate } from '../selection/candidate.js';
import { divide } from './division.js';
import { ineligibility } from './eligibility.js';
import { matchesByLabel, objectionsTo } from './filters.js';
import { pickN } from './pick.js';
import type { Contender, PlacementQuery } from './policy.js';
import { scores } from './scores.js';
import { Spread } from './spread.js';
import { unknownNames } from './warnings.js';

export interface Selected extends Pick<Fit, 'nodeAffinity'> {
  name: string;
  score: number;
  replicas?: number;
  /** The further replicas that fit, before this placement. */
  fit?: number;
  notEvaluated?: string[];
  stale: boolean;
  observationTime: string;
}

export interface Placement {
  /** By score, then name. */
  selected: Selected[];
  /** By name. */
  rejected: { name: string; reasons: string[] }[];
  shortfall?: { clusters?: number; replicas?: number };
  warnings?: string[];
}

type Reject = (name: string, reasons: string[]) => void;

/** Filters, scores, picks and divides. `fits` has every cluster's fit if there is a workload. */
export function place(
  fleet: readonly Candidate[],
  query: PlacementQuery,
  now: number,
  fits?: ReadonlyMap<string, Fit>,
): Placement {
  const { policy, replicas, division, weights } = query;
  const rejected: Placement['rejected'] = [];
  const reject: Reject = (name, reasons) => rejected.push({ name, reasons });

  const unknown = new Set(policy.clusterNames);
  if (unknown.size > 0) for (const { name } of fleet) unknown.delete(name);
  for (const name of unknown) reject(name, ['no cluster of this name is registered']);

  const picked = pick(fleet, rank(fleet, query, now, fits, reject), query, reject);
  const takers = picked.map((each) => ({ ...each, weight: own(weights, each.cluster.name) ?? 1 }));
  const shares = replicas === undefined ? undefined : divide(replicas, division, takers);

  const selected: Selected[] = [];
  picked.forEach(({ cluster, score }, index) => {
    const { name } = cluster;
    if (shares?.[index] === 0) return reject(name, ['no replica is left for it']);
    const fit = fits?.get(name);
    selected.push({
      name,
      score,
      replicas: shares?.[index],
      fit: fit?.replicas,
      notEvaluated: fit?.notEvaluated,
      nodeAffinity: query.nodeGroup ? fit?.nodeAffinity : undefined,
      stale: cluster.stale || fit?.stale === true,
      observationTime: fit?.observationTime ?? new Date(cluster.observedAt!).toISOString(),
    });
  });
  const warnings = unknownNames(query, fleet);
  return {
    selected: selected.sort((a, b) => b.score - a.score || compareText(a.name, b.name)),
    rejected: rejected.sort((a, b) => compareText(a.name, b.name)),
    shortfall: shortfallOf(query, picked.length, shares),
    warnings: warnings.length > 0 ? warnings : undefined,
  };
}

/** The clusters that pass the filters: those with the most replicas now first, then by score and name. */
function rank(
  fleet: readonly Candidate[],
  query: PlacementQuery,
  now: number,
  fits: ReadonlyMap<string, Fit> | undefined,
  reject: Reject,
): Contender[] {
  const most = query.division === 'Duplicated' ? (query.replicas ?? Infinity) : Infinity;
  const contenders: Contender[] = [];
  for (const cluster of fleet) {
    const fit = fits?.get(cluster.name);
    const current = own(query.current, cluster.name) ?? 0;
    const { toRunning, toScheduling } = objectionsTo(cluster, query, now, fit);
    if (toRunning.length > 0 || (toScheduling.length > 0 && current === 0)) {
      reject(cluster.name, toRunning.concat(toScheduling));
    } else {
      const further = toScheduling.length > 0 ? 0 : (fit?.replicas ?? 0);
      contenders.push({ cluster, score: 0, current, room: Math.min(most, current + further) });
    }
  }
  const clusters = contenders.map(({ cluster }) => cluster);
  const eligible = fleet.filter((cluster) => ineligibility(cluster, query.maxAge, now).length === 0);
  scores(query.policy.preferred, clusters, eligible).forEach(
    (score, index) => (contenders[index]!.score = score),
  );
  return contenders.sort(
    (a, b) => b.current - a.current || b.score - a.score || compareText(a.cluster.name, b.cluster.name),
  );
}

function pick(
  fleet: readonly Candidate[],
  ranked: Contender[],
  query: PlacementQuery,
  reject: Reject,
): Contender[] {
  const count = query.policy.numberOfClusters;
  if (count === undefined) return ranked;
  // As for kube-scheduler, a domain counts even while its clusters are full, tainted or down.
  const inScope = fleet.filter((cluster) => matchesByLabel(query.policy, cluster));
  const spreads = query.policy.spread.map((constraint) => new Spread(constraint, inScope));
  const picked = new Set(pickN(ranked, count, spreads, replicasWanted(query, count)));
  for (const contender of ranked) {
    if (picked.has(contender)) continue;
    const { cluster, score } = contender;
    reject(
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

function shortfallOf(query: PlacementQuery, picked: number, shares: number[] = []): Placement['shortfall'] {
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
