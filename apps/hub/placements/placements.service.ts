import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { ParsedPlacementRequest, Placement } from '#contracts/placement.js';
import { prepareWorkload } from '#domain/workload/workload.js';
import { countedWorkload, storedTemplateOf, templateOf } from '#domain/workload/written-workload.js';
import { own } from '#domain/lookup.js';
import { place } from '#domain/placement/place.js';
import { splitWarnings } from '#domain/placement/split-warnings.js';
import { reservedWorkload } from '#domain/reservations/reservation.js';
import type { Fit } from '#domain/fit/fit.js';
import type { Steps } from '#domain/steps.js';
import { AffinityBudget } from '../fit/affinity-budget.js';
import { FitService } from '../fit/fit.service.js';
import type { CachedCluster } from '../fleet/cached-cluster.js';
import { FleetCache } from '../fleet/fleet-cache.js';
import { NodeGroupsService } from '../node-groups/node-groups.service.js';
import type { Plan } from '../reservations/grant-queue.js';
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

  place(request: ParsedPlacementRequest): Promise<Placement> {
    const [template, now] = [request.workload && templateOf(request.workload, request.namespace), Date.now()];
    const asked = template && { workload: prepareWorkload(template), nodeGroup: request.nodeGroup };
    return new TimeSlice().run(
      this.decide(request, now, asked && ((cluster) => this.fits.inCluster(cluster, asked, now))),
    );
  }

  /** Reserves what each share adds to the current replicas. If there is a shortfall, it reserves nothing. */
  async reserve(
    request: ParsedPlacementRequest,
    ttlSeconds: number,
    requester: Requester,
  ): Promise<Placement> {
    await new TimeSlice().run(this.fits.prepare(this.fleet.list(), request.nodeGroup));
    return this.grants.grant((now) => new TimeSlice().run(this.plan(request, ttlSeconds, now)), requester);
  }

  private *plan(request: ParsedPlacementRequest, ttlSeconds: number, now: number): Steps<Plan<Placement>> {
    const { current, nodeGroup } = request;
    const workload = storedTemplateOf(request.workload!, request.namespace);
    // The pods will carry a reservation's id as a label. The real ids come later, so fit counts with a made-up one.
    const asked = { workload: reservedWorkload(workload, randomUUID()), nodeGroup };
    const placement = yield* this.decide(request, now, (cluster) => this.grants.fitIn(cluster, asked, now));
    if (placement.shortfall) return { decline: () => ({ ...placement, reserved: false }) };

    const growing = placement.selected
      .map((share) => ({ share, replicas: share.replicas! - (own(current, share.name) ?? 0) }))
      .filter(({ replicas }) => replicas > 0);
    const reservations = yield* this.grants.draft(
      growing.map(({ share, replicas }) => ({
        cluster: share.name,
        workload,
        nodeGroup,
        replicas,
        ttlSeconds,
      })),
      now,
    );
    growing.forEach(({ share }, index) => (share.reservation = reservationDocument(reservations[index]!)));
    return { reservations, answer: { ...placement, reserved: true } };
  }

  private *decide(
    request: ParsedPlacementRequest,
    now: number,
    fitIn?: (cluster: CachedCluster) => Steps<Fit>,
  ): Steps<Placement> {
    if (request.nodeGroup !== undefined) this.nodeGroups.mustExist(request.nodeGroup, now);
    const clusters = this.fleet.list();
    const candidates = clusters.map((cluster) => cluster.candidate(now));
    const decision = yield* place(candidates, request, now, fitIn && ((index) => fitIn(clusters[index]!)));
    const affinities = new AffinityBudget();
    const selected = decision.selected.map((each) => affinities.apply(each));
    const { workload, division } = request;
    if (!workload) return { ...decision, selected };
    const warnings = [
      ...workload.warnings,
      ...splitWarnings(workload, division, selected),
      ...(decision.warnings ?? []),
    ];
    return {
      ...decision,
      selected,
      workload: countedWorkload(workload),
      warnings: warnings.length > 0 ? warnings : undefined,
    };
  }
}
