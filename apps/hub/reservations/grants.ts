import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { Fit } from '#domain/fit/fit.js';
import type { GroupRequest } from '#domain/node-groups/cluster-fitter.js';
import { reservedWorkload } from '#domain/reservations/reservation.js';
import type { Steps } from '#domain/steps.js';
import type { ReservationRecord } from '#store/repositories/reservations.js';
import { Store } from '#store/store.js';
import { FitService } from '../fit/fit.service.js';
import { CacheSync } from '../fleet/cache-sync.js';
import type { CachedCluster } from '../fleet/cached-cluster.js';
import { FleetCache } from '../fleet/fleet-cache.js';
import { HttpProblem } from '../http/problem.js';
import { GrantQueue } from './grant-queue.js';
import { ReservedRoom } from './reserved-room.js';
import { WorkloadBudget } from './workload-budget.js';

/** Every fit in a cluster goes through them all. */
const MAX_RESERVATIONS = 1000;
const PATTERN_BUDGET_IN_LINE_MS = 1000;

export type ReservationSpec = Pick<ReservationRecord, 'cluster' | 'workload' | 'replicas' | 'ttlSeconds'> & {
  nodeGroup?: string;
};

/** The hub's one GrantQueue, and the reservations that plans give to it. */
@Injectable()
export class Grants extends GrantQueue {
  private readonly budget = new WorkloadBudget();

  constructor(
    store: Store,
    sync: CacheSync,
    private readonly fleet: FleetCache,
    private readonly fits: FitService,
    private readonly reserved: ReservedRoom,
  ) {
    super(store.reservations, sync);
  }

  /** A plan's fit. Other plans wait for it, so call `FitService.prepare` before joining the line. */
  fitIn(cluster: CachedCluster, request: GroupRequest, now: number): Steps<Fit> {
    return this.fits.inCluster(cluster, request, now, PATTERN_BUDGET_IN_LINE_MS);
  }

  /** Reservations of one workload for a plan to return, once fit has found room for them. */
  *draft(specs: readonly ReservationSpec[], now: number): Steps<ReservationRecord[]> {
    if (specs[0])
      yield* this.budget.check(specs[0].workload, specs.length, this.fleet.reservations.values(), now);
    const records: ReservationRecord[] = [];
    for (const spec of specs) {
      records.push(yield* this.draftOne(spec, now));
      yield;
    }
    return records;
  }

  /** Its pods' nodes are chosen here, once. */
  private *draftOne({ nodeGroup, ...spec }: ReservationSpec, now: number): Steps<ReservationRecord> {
    const earlier = this.reserved.reservationsIn(spec.cluster, now);
    if (earlier.length >= MAX_RESERVATIONS) {
      const detail = `"${spec.cluster}" has ${MAX_RESERVATIONS} reservations that hold room, which is the limit`;
      throw new HttpProblem(429, detail, { retryAfterSeconds: 5 });
    }
    // A newer reservation gives way to an older one, so the order of creation must be the order of granting whatever the clocks say.
    const createdAt = new Date(Math.max(now, (earlier.at(-1)?.createdAt.getTime() ?? 0) + 1));
    const expiresAt = new Date(now + spec.ttlSeconds * 1000);
    const id = randomUUID();
    const request = { workload: reservedWorkload(spec.workload, id), nodeGroup };
    const assumedNodes = yield* this.fits.nodesToAssume(
      this.fleet.get(spec.cluster),
      request,
      spec.replicas,
      now,
    );
    return { ...spec, id, assumedNodes, nodeGroup: nodeGroup ?? null, bound: 0, createdAt, expiresAt };
  }
}
