import { Injectable } from '@nestjs/common';
import type { FitAnswer, ParsedFitRequest } from '#contracts/fit.js';
import type { Fit } from '#domain/fit/fit.js';
import { prepareWorkload } from '#domain/workload/workload.js';
import { matchesLabels } from '#domain/kubernetes/label-selector.js';
import { fitInGroup, type GroupRequest } from '#domain/node-groups/group-fit.js';
import { FleetCache } from '../fleet/fleet-cache.js';
import type { CachedCluster } from '../fleet/cached-cluster.js';
import { NodeGroupsService } from '../node-groups/node-groups.service.js';
import { Holds } from '../reservations/holds.js';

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
  }: ParsedFitRequest): FitAnswer {
    const now = Date.now();
    const named = clusters
      ? [...new Set(clusters)].sort().map((name) => this.fleet.get(name))
      : this.fleet.list();
    if (nodeGroup !== undefined) this.nodeGroups.mustExist(nodeGroup, now);
    const workload = prepareWorkload({ ...template, namespace: namespace ?? template.namespace });
    return {
      clusters: named
        .filter(({ record }) => matchesLabels(labelSelector, record.labels))
        .map((member) => this.inCluster(member, { workload, nodeGroup }, now)),
    };
  }

  inCluster(member: CachedCluster, request: GroupRequest, now: number): Fit & { name: string } {
    const held = this.holds.in(member.name, now);
    const answer = fitInGroup(member.contents(now), this.nodeGroups.definitions, request, held);
    return { name: member.name, ...answer };
  }
}
