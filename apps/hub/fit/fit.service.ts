import { Injectable } from '@nestjs/common';
import type { ParsedFitRequest } from '#contracts/fit.js';
import type { Fit } from '#domain/fit/fit.js';
import { getOrCreate } from '#domain/lookup.js';
import { prepareWorkload } from '#domain/workload/workload.js';
import { filterMatcher } from '#domain/selection/cluster-filter.js';
import { Scratch } from '#domain/fit/feasible-nodes.js';
import { ClusterFitter, type GroupRequest, type Surroundings } from '#domain/node-groups/cluster-fitter.js';
import type { ClusterReplica } from '#domain/replica/cluster-replica.js';
import type { AssumedNodes } from '#domain/reservations/reserved-pods.js';
import { FleetCache } from '../fleet/fleet-cache.js';
import type { CachedCluster } from '../fleet/cached-cluster.js';
import { listAnswer, type LongAnswer } from '../http/answers.js';
import { NodeGroupsService, PATTERN_BUDGET_MS } from '../node-groups/node-groups.service.js';
import { ReservedRoom } from '../reservations/reserved-room.js';
import { TimeSlice } from '../time-slice.js';
import { AffinityBudget } from './affinity-budget.js';

const MAX_TURNS = 200;

@Injectable()
export class FitService {
  private readonly scratch = new Scratch();
  private readonly fitters = new WeakMap<ClusterReplica, ClusterFitter>();
  /** The node groups whose patterns the last `prepare` did not get through. */
  private readonly unprepared = new WeakMap<ClusterReplica, Set<string>>();

  constructor(
    private readonly fleet: FleetCache,
    private readonly nodeGroups: NodeGroupsService,
    private readonly reserved: ReservedRoom,
  ) {}

  async inFleet({
    workload: template,
    namespace,
    clusters,
    labelSelector = [],
    nodeGroup,
  }: ParsedFitRequest): Promise<LongAnswer> {
    const now = Date.now();
    const named = clusters
      ? [...new Set(clusters)].sort().map((name) => this.fleet.get(name))
      : this.fleet.list();
    if (nodeGroup !== undefined) this.nodeGroups.mustExist(nodeGroup, now);
    const workload = prepareWorkload({ ...template, namespace: namespace ?? template.namespace });
    const [selects, affinities] = [filterMatcher({ labelSelector }), new AffinityBudget()];
    const selected = named.filter((cluster) => selects(cluster.candidate(now), now));
    await this.prepare(selected, nodeGroup);
    // Other requests are served between one cluster and the next, so each is looked up when its turn comes.
    const fitIn = (cluster: CachedCluster): Fit =>
      this.inCluster(this.fleet.clusters.get(cluster.name) ?? cluster, { workload, nodeGroup }, Date.now());
    return listAnswer({
      field: 'clusters',
      items: selected,
      json: (cluster) => JSON.stringify(affinities.apply(fitIn(cluster))),
      advice: ({ name }) => `Name the others in \`clusters\`; the next is ${name}.`,
    });
  }

  /** Does in slices what `inCluster` would otherwise do in one go: a node group's patterns, and reservations. */
  async prepare(clusters: readonly CachedCluster[], nodeGroup: string | undefined): Promise<void> {
    const slice = new TimeSlice();
    for (const { name } of clusters) {
      if (nodeGroup !== undefined) await this.matchPatterns(name, nodeGroup, slice);
      // A cluster that changes faster than this gets through is left to the fit itself.
      for (let turn = 0; turn < MAX_TURNS && !this.assumeReserved(name, slice); turn++) await slice.next();
      if (slice.isOver) await slice.next();
    }
  }

  inCluster(cluster: CachedCluster, request: GroupRequest, now: number): Fit & { name: string } {
    if (request.nodeGroup !== undefined && this.unprepared.get(cluster.replica)?.has(request.nodeGroup)) {
      const reasons = [`the patterns of node group ${request.nodeGroup} are still being matched; ask again`];
      return { name: cluster.name, reasons, notEvaluated: [] };
    }
    return { name: cluster.name, ...this.fitterOf(cluster).fit(this.surroundings(cluster, now), request) };
  }

  /** Where to assume the pods of a reservation that fits. */
  nodesToAssume(cluster: CachedCluster, request: GroupRequest, copies: number, now: number): AssumedNodes[] {
    return this.fitterOf(cluster).nodesToAssume(this.surroundings(cluster, now), request, copies);
  }

  private async matchPatterns(name: string, nodeGroup: string, slice: TimeSlice): Promise<void> {
    const cluster = this.fleet.clusters.get(name);
    const contents = cluster?.contents(Date.now());
    if (!cluster || !contents?.state) return;
    const groups = this.fitterOf(cluster).groupsIn({ contents, defined: this.nodeGroups.definitions });
    const steps = groups.prepare(nodeGroup, contents.state.value.nodes);
    if (await slice.finish(steps, performance.now() + PATTERN_BUDGET_MS)) {
      this.unprepared.get(cluster.replica)?.delete(nodeGroup);
    } else {
      getOrCreate(this.unprepared, cluster.replica, () => new Set<string>()).add(nodeGroup);
    }
  }

  private assumeReserved(name: string, slice: TimeSlice): boolean {
    const cluster = this.reserved.hasAny(name) && this.fleet.clusters.get(name);
    if (!cluster) return true;
    return this.fitterOf(cluster).assumeReserved(this.surroundings(cluster, Date.now()), () => slice.isOver);
  }

  private surroundings(cluster: CachedCluster, now: number): Surroundings {
    return {
      contents: cluster.contents(now),
      defined: this.nodeGroups.definitions,
      reserved: this.reserved.podsIn(cluster.name, now),
    };
  }

  private fitterOf({ replica }: CachedCluster): ClusterFitter {
    return getOrCreate(this.fitters, replica, () => new ClusterFitter(this.scratch, this.nodeGroups.cache));
  }
}
