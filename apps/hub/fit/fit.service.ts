import { Injectable } from '@nestjs/common';
import type { ParsedFitRequest } from '#contracts/fit.js';
import type { WorkloadFit } from '#domain/fit/copies.js';
import type { Steps } from '#domain/steps.js';
import { workloadOf } from '#domain/workload/workload.js';
import { countedWorkload } from '#domain/workload/written-workload.js';
import type { CachedCluster } from '../fleet/cached-cluster.js';
import type { FleetView } from '../scope/fleet-view.js';
import { listAnswer, type LongAnswer } from '../http/answers.js';
import { mustExist } from '../node-groups/known-groups.js';
import { AffinityBudget } from './affinity-budget.js';
import { Fitter } from './fitter.js';

@Injectable()
export class FitService {
  constructor(private readonly fitter: Fitter) {}

  inFleet(
    fleet: FleetView,
    {
      workload: written,
      namespace,
      clusters,
      labelSelector,
      nodeGroup,
      topologyKey,
      include,
    }: ParsedFitRequest,
  ): LongAnswer {
    const now = Date.now();
    const selected = fleet.select({ clusters, labelSelector }, now);
    if (nodeGroup !== undefined) mustExist(fleet, nodeGroup, now);
    const workload = workloadOf(written, { namespace, topologyKey });
    const affinities = new AffinityBudget();
    const fitIn = (cluster: CachedCluster): Steps<WorkloadFit> =>
      this.fitter.inCluster(cluster, { workload, nodeGroup, include }, Date.now());
    return listAnswer({
      field: 'clusters',
      items: selected,
      *json(cluster) {
        const { replicas, copies, ...fit } = affinities.apply(yield* fitIn(cluster));
        const { name, taints } = cluster.record;
        return JSON.stringify({
          name,
          replicas,
          copies,
          ...fit,
          taints: taints.length > 0 ? taints : undefined,
        });
      },
      rest: () => ({ workload: countedWorkload(written), warnings: written.warnings }),
      advice: ({ name }) => `Name the others in \`clusters\`; the next is ${name}.`,
    });
  }
}
