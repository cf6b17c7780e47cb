import { Injectable } from '@nestjs/common';
import type { WorkloadFit } from '#domain/fit/copies.js';
import type { HeldNodes } from '#domain/fit/gangs/hold-gang.js';
import { getOrCreate } from '#domain/lookup.js';
import { countPodsAhead } from '#domain/fit/filters/pod-queries.js';
import type { ReservedPods } from '#domain/reservations/reserved-pods.js';
import type { Steps } from '#domain/steps.js';
import type { ReservedByNode } from '#domain/summary/resource-figures.js';
import type { TierLevel } from '#domain/workload/topology.js';
import { tiersOf, type Workload } from '#domain/workload/workload.js';
import { Scratch } from '#domain/fit/feasible-nodes.js';
import { ClusterFitter, type GroupRequest, type Surroundings } from '#domain/node-groups/cluster-fitter.js';
import type { ClusterReplica } from '#domain/replica/cluster-replica.js';
import { FleetCache } from '../fleet/fleet-cache.js';
import type { CachedCluster } from '../fleet/cached-cluster.js';
import { GroupDefinitions, PATTERN_BUDGET_MS } from '../node-groups/group-definitions.js';
import { ReservedRoom } from '../reservations/reserved-room.js';
import { until } from '../time-slice.js';

export const RESERVED_UNKNOWN =
  'What is reserved on each node is left out: too many reserved pods have lost their nodes.';

/** Fits in the cluster that it is given, with the reservations and node groups that the hub knows. */
@Injectable()
export class Fitter {
  private readonly scratch = new Scratch();
  private readonly fitters = new WeakMap<ClusterReplica, ClusterFitter>();

  constructor(
    private readonly fleet: FleetCache,
    private readonly nodeGroups: GroupDefinitions,
    private readonly reserved: ReservedRoom,
  ) {}

  /** The answer is drawn from the cluster as it is in the last step. */
  *inCluster(
    cluster: CachedCluster,
    request: GroupRequest,
    now: number,
    patternBudgetMs = PATTERN_BUDGET_MS,
  ): Steps<WorkloadFit> {
    const { nodeGroup, workload } = request;
    if (!(yield* this.matchPatterns(cluster, nodeGroup, tiersOf(workload), patternBudgetMs))) {
      const groups = nodeGroup === undefined ? 'its HyperNodes' : `node group ${nodeGroup}`;
      return { reasons: [`the patterns of ${groups} are still being matched; ask again`], notEvaluated: [] };
    }
    return yield* this.whenReady(cluster, workload, now, (fitter, surroundings) =>
      fitter.fit(surroundings, request),
    );
  }

  /** As `inCluster`, beside pods that another scheduler has sent there and that the cluster does not show yet. */
  beside(
    cluster: CachedCluster,
    workload: Workload,
    assumed: readonly ReservedPods[],
    now: number,
  ): Steps<WorkloadFit> {
    return this.whenReady(cluster, workload, now, (fitter, { reserved, ...rest }) =>
      fitter.fit({ ...rest, reserved: [...reserved, ...assumed] }, { workload }),
    );
  }

  /** Where to assume the pods of a reservation that fits. */
  nodesToAssume(
    cluster: CachedCluster,
    request: GroupRequest,
    copies: number,
    now: number,
  ): Steps<HeldNodes | string> {
    return this.whenReady(cluster, request.workload, now, (fitter, surroundings) =>
      fitter.nodesToAssume(surroundings, request, copies),
    );
  }

  /** By slot, as the cluster is in the last step. Undefined if too many reserved pods have lost their nodes. */
  *reservedByNode(cluster: CachedCluster, now: number): Steps<ReservedByNode> {
    if (!this.reserved.hasAny(cluster.name)) return new Map();
    return yield* this.whenReady(cluster, { podSets: [] }, now, (fitter, surroundings) =>
      fitter.reservedByNode(surroundings),
    );
  }

  /** Does the work that later fits keep, for a caller that is going to fit while others wait for it. */
  *prepare(clusters: readonly CachedCluster[], nodeGroup: string | undefined): Steps {
    for (const cluster of clusters) {
      yield* this.matchPatterns(cluster, nodeGroup, [], PATTERN_BUDGET_MS);
      if (this.reserved.hasAny(cluster.name)) yield* this.assumeReserved(cluster, Date.now());
      yield;
    }
  }

  /** Calls `use` once little is left for it to do, since it cannot pause. */
  private *whenReady<Result>(
    cluster: CachedCluster,
    { podSets }: Workload,
    now: number,
    use: (fitter: ClusterFitter, surroundings: Surroundings) => Result,
  ): Steps<Result> {
    const pods = this.fleet.latest(cluster).replica.state?.pods;
    const forget = pods && (yield* countPodsAhead(pods, podSets));
    if (this.reserved.hasAny(cluster.name)) yield* this.assumeReserved(cluster, now);
    const latest = this.fleet.latest(cluster);
    const result = use(this.fitterOf(latest), this.surroundings(latest, now));
    forget?.();
    return result;
  }

  /** False if the time ran out. What was found until then is kept for the next request. */
  private *matchPatterns(
    cluster: CachedCluster,
    nodeGroup: string | undefined,
    tiers: readonly TierLevel[],
    budgetMs: number,
  ): Steps<boolean> {
    if (nodeGroup === undefined && tiers.length === 0) return true;
    const latest = this.fleet.latest(cluster);
    const contents = latest.contents(Date.now());
    if (!contents.state) return true;
    const groups = this.fitterOf(latest).groupsIn({ contents, defined: this.nodeGroups.all });
    const [{ nodes }, deadline] = [contents.state.value, performance.now() + budgetMs];
    for (const level of tiers) if (!(yield* until(deadline, groups.prepareTier(level, nodes)))) return false;
    return nodeGroup === undefined || (yield* until(deadline, groups.prepare(nodeGroup, nodes)));
  }

  private *assumeReserved(cluster: CachedCluster, now: number): Steps {
    yield* this.reserved.prepare(cluster.name, now);
    const latest = this.fleet.latest(cluster);
    yield* this.fitterOf(latest).assumeReserved(this.surroundings(latest, now));
  }

  private surroundings(cluster: CachedCluster, now: number): Surroundings {
    return {
      contents: cluster.contents(now),
      defined: this.nodeGroups.all,
      reserved: this.reserved.podsIn(cluster.name, now),
    };
  }

  private fitterOf({ replica }: CachedCluster): ClusterFitter {
    return getOrCreate(this.fitters, replica, () => new ClusterFitter(this.scratch, this.nodeGroups.cache));
  }
}
