import { Injectable } from '@nestjs/common';
import type { ParsedFitRequest } from '#contracts/fit.js';
import type { Fit } from '#domain/fit/fit.js';
import { prepareWorkload } from '#domain/workload/workload.js';
import { filterMatcher } from '#domain/selection/cluster-filter.js';
import { fitInGroup, type GroupRequest } from '#domain/node-groups/group-fit.js';
import { FleetCache } from '../fleet/fleet-cache.js';
import type { CachedCluster } from '../fleet/cached-cluster.js';
import { listAnswer, type LongAnswer } from '../http/answers.js';
import { NodeGroupsService } from '../node-groups/node-groups.service.js';
import { Holds } from '../reservations/holds.js';
import { AffinityBudget } from './affinity-budget.js';

@Injectable()
export class FitService {
  constructor(
    private readonly fleet: FleetCache,
    private readonly nodeGroups: NodeGroupsService,
    private readonly holds: Holds,
  ) {}

  inFleet({
    workload: template,
    namespace,
    clusters,
    labelSelector = [],
    nodeGroup,
  }: ParsedFitRequest): LongAnswer {
    const now = Date.now();
    const named = clusters
      ? [...new Set(clusters)].sort().map((name) => this.fleet.get(name))
      : this.fleet.list();
    if (nodeGroup !== undefined) this.nodeGroups.mustExist(nodeGroup, now);
    const workload = prepareWorkload({ ...template, namespace: namespace ?? template.namespace });
    const [selects, affinities] = [filterMatcher({ labelSelector }), new AffinityBudget()];
    // Other requests are served between one cluster and the next, so each is looked up when its turn comes.
    const fitIn = (cluster: CachedCluster): Fit =>
      this.inCluster(this.fleet.clusters.get(cluster.name) ?? cluster, { workload, nodeGroup }, Date.now());
    return listAnswer({
      field: 'clusters',
      items: named.filter((cluster) => selects(cluster.candidate(now), now)),
      json: (cluster) => JSON.stringify(affinities.apply(fitIn(cluster))),
      advice: ({ name }) => `Name the others in \`clusters\`; the next is ${name}.`,
    });
  }

  inCluster(member: CachedCluster, request: GroupRequest, now: number): Fit & { name: string } {
    const held = this.holds.in(member.name, now);
    const answer = fitInGroup(member.contents(now), this.nodeGroups.definitions, request, held);
    return { name: member.name, ...answer };
  }
}
