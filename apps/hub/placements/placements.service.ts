import { Injectable } from '@nestjs/common';
import type { ParsedPlacementRequest, Placement } from '#contracts/placement.js';
import type { WorkloadFit } from '#domain/fit/copies.js';
import { own } from '#domain/lookup.js';
import type { GroupRequest } from '#domain/node-groups/cluster-fitter.js';
import { inCopies } from '#domain/placement/gangs.js';
import { place } from '#domain/placement/place.js';
import type { ClusterFit, PlacementQuery } from '#domain/placement/policy.js';
import { splitWarnings } from '#domain/placement/split-warnings.js';
import { unmatchedPodSets } from '#domain/placement/unmatched.js';
import { type Workload, workloadOf } from '#domain/workload/workload.js';
import { countedWorkload } from '#domain/workload/written-workload.js';
import type { Steps } from '#domain/steps.js';
import { AffinityBudget } from '../fit/affinity-budget.js';
import { Fitter } from '../fit/fitter.js';
import type { CachedCluster } from '../fleet/cached-cluster.js';
import type { FleetView } from '../scope/fleet-view.js';
import { mustExist } from '../node-groups/known-groups.js';
import type { Plan } from '../reservations/grant-queue.js';
import { Grants } from '../reservations/grants.js';
import type { Requester } from '../reservations/requester.js';
import { specOf } from '../reservations/reservation-spec.js';
import { TimeSlice } from '../time-slice.js';

type FitIn = (cluster: CachedCluster, asked: GroupRequest, now: number) => Steps<WorkloadFit>;

@Injectable()
export class PlacementsService {
  constructor(
    private readonly fitter: Fitter,
    private readonly grants: Grants,
  ) {}

  place(fleet: FleetView, request: ParsedPlacementRequest): Promise<Placement> {
    const { workload: written, nodeGroup } = request;
    const asked = written && { workload: atUnit(workloadOf(written, request), request), nodeGroup };
    return new TimeSlice().run(
      this.decide(fleet, request, asked, Date.now(), (...args) => this.fitter.inCluster(...args)),
    );
  }

  /** Reserves what each share adds to the current replicas. If there is a shortfall, it reserves nothing. */
  async reserve(request: ParsedPlacementRequest, requester: Requester): Promise<Placement> {
    await new TimeSlice().run(this.fitter.prepare(requester.fleet.list(), request.nodeGroup));
    return this.grants.grant((now) => new TimeSlice().run(this.plan(request, requester, now)), requester);
  }

  private *plan(
    request: ParsedPlacementRequest,
    { caller, fleet }: Requester,
    now: number,
  ): Steps<Plan<Placement>> {
    const { spec, asked, warnings } = specOf(
      {
        ...request,
        ...request.reserve!,
        workload: request.workload!,
      },
      caller,
    );
    const placement = yield* this.decide(fleet, request, asked, now, (...args) => this.grants.fitIn(...args));
    if (warnings.length > 0) placement.warnings = [...(placement.warnings ?? []), ...warnings];
    if (placement.shortfall) return { decline: () => ({ ...placement, reserved: false }) };

    const growing = placement.selected
      .map((share) => {
        const count = (share.copies ?? share.replicas!) - (own(request.current, share.name) ?? 0);
        return { share, cluster: share.name, count, onNewNodes: share.onNewNodes };
      })
      .filter(({ count }) => count > 0);
    const drafts = yield* this.grants.draft(fleet, spec, growing, now);
    growing.forEach(({ share }, index) => (share.reservation = drafts[index]!.document));
    return { reservations: drafts.map(({ record }) => record), answer: { ...placement, reserved: true } };
  }

  private *decide(
    fleet: FleetView,
    request: ParsedPlacementRequest,
    asked: GroupRequest | undefined,
    now: number,
    fitIn: FitIn,
  ): Steps<Placement> {
    const { nodeGroup, copies, current } = request;
    if (nodeGroup !== undefined) mustExist(fleet, nodeGroup, now);
    const clusters = fleet.list();
    const candidates = clusters.map((cluster) => cluster.candidate(now));
    function* fitAt(index: number, include?: PlacementQuery['include']): Steps<ClusterFit> {
      const cluster = clusters[index]!;
      const fit = yield* fitIn(cluster, { ...asked!, include }, now);
      if (!own(current, cluster.name) || (fit.withScaleUp ?? fit).copies !== 0) return fit;
      return {
        ...fit,
        unmatched: unmatchedPodSets(fleet.latest(cluster).contents(now), asked!.workload, fit),
      };
    }
    const query: PlacementQuery =
      copies === undefined ? request : { ...request, replicas: copies, unit: 'copy' };
    const inUnits = yield* place(candidates, query, now, asked && fitAt);
    const decision = copies === undefined ? inUnits : inCopies(inUnits, request.workload!);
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

/** In a placement by replicas, a copy is one replica, whatever count the manifest has. */
function atUnit(workload: Workload, { copies }: ParsedPlacementRequest): Workload {
  return copies === undefined ? { podSets: [{ ...workload.podSets[0]!, count: 1 }] } : workload;
}
