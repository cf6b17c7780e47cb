import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { ParsedPlacementRequest, Placement } from '#contracts/placement.js';
import type { WorkloadTemplate } from '#domain/workload/pod-template.js';
import { prepareWorkload, type Workload } from '#domain/workload/workload.js';
import { own } from '#domain/lookup.js';
import { place } from '#domain/placement/place.js';
import { reservedWorkload } from '#domain/reservations/reservation.js';
import { AffinityBudget } from '../fit/affinity-budget.js';
import { FitService } from '../fit/fit.service.js';
import type { CachedCluster } from '../fleet/cached-cluster.js';
import { FleetCache } from '../fleet/fleet-cache.js';
import { NodeGroupsService } from '../node-groups/node-groups.service.js';
import { Grants } from '../reservations/grants.js';
import type { Requester } from '../reservations/requester.js';
import { reservationDocument } from '../reservations/reservation-document.js';
import { TimeSlice } from '../time-slice.js';

@Injectable()
export class PlacementsService {
  constructor(
    private readonly fleet: FleetCache,
    private readonly fits: FitService,
    private readonly nodeGroups: NodeGroupsService,
    private readonly grants: Grants,
  ) {}

  async place(request: ParsedPlacementRequest): Promise<Placement> {
    await this.fits.prepare(this.fleet.list(), request.nodeGroup);
    const template = templateOf(request);
    return this.decide(request, template && prepareWorkload(template), Date.now());
  }

  /** Reserves what each share adds to the current replicas. If there is a shortfall, it reserves nothing. */
  async reserve(
    request: ParsedPlacementRequest,
    ttlSeconds: number,
    requester: Requester,
  ): Promise<Placement> {
    const { current, nodeGroup } = request;
    await this.fits.prepare(this.fleet.list(), nodeGroup);
    const workload = templateOf(request)!;
    // The pods will carry a reservation's id as a label. The real ids come later, so fit counts with a made-up one.
    const counted = reservedWorkload(workload, randomUUID());
    return this.grants.grant<Placement>(async (now) => {
      const placement = await this.decide(request, counted, now);
      if (placement.shortfall) return { decline: () => ({ ...placement, reserved: false }) };
      const reservations = placement.selected.flatMap((share) => {
        const replicas = share.replicas! - (own(current, share.name) ?? 0);
        if (replicas <= 0) return [];
        const record = this.grants.draft(
          { cluster: share.name, workload, nodeGroup, replicas, ttlSeconds },
          now,
        );
        share.reservation = reservationDocument(record);
        return record;
      });
      return { reservations, answer: { ...placement, reserved: true } };
    }, requester);
  }

  private async decide(
    request: ParsedPlacementRequest,
    workload: Workload | undefined,
    now: number,
  ): Promise<Placement> {
    const { nodeGroup } = request;
    if (nodeGroup !== undefined) this.nodeGroups.mustExist(nodeGroup, now);
    // Other requests are served between the steps, so a cluster may have changed or gone when its turn comes.
    const atStart = new Map(workload && this.fleet.clusters);
    const latest = (name: string): CachedCluster => this.fleet.clusters.get(name) ?? atStart.get(name)!;
    const fitIn =
      workload && ((name: string) => this.fits.inCluster(latest(name), { workload, nodeGroup }, now));
    const steps = place(this.fleet.candidates(now), request, now, fitIn);
    const slice = new TimeSlice();
    let step = steps.next();
    for (; !step.done; step = steps.next()) if (slice.isOver) await slice.next();
    const affinities = new AffinityBudget();
    return { ...step.value, selected: step.value.selected.map((each) => affinities.apply(each)) };
  }
}

function templateOf({ workload, namespace }: ParsedPlacementRequest): WorkloadTemplate | undefined {
  return workload && { ...workload, namespace: namespace ?? workload.namespace };
}
