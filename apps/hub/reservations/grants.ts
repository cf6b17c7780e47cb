import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { NewReservation } from '#contracts/reservation.js';
import type { ClusterContents } from '#domain/cluster/cluster-contents.js';
import type { ClusterState } from '#domain/cluster/cluster-state.js';
import type { WorkloadFit } from '#domain/fit/copies.js';
import type { GroupRequest } from '#domain/node-groups/cluster-fitter.js';
import { readAtGrant } from '#domain/reservations/at-grant.js';
import { total } from '#domain/reservations/reservation.js';
import { reservedWorkload } from '#domain/reservations/reserved-workload.js';
import type { Steps } from '#domain/steps.js';
import type { ReservationRecord } from '#store/repositories/reservations.js';
import { Store } from '#store/store.js';
import { Fitter } from '../fit/fitter.js';
import { CacheSync } from '../fleet/cache-sync.js';
import type { CachedCluster } from '../fleet/cached-cluster.js';
import { FleetCache } from '../fleet/fleet-cache.js';
import { HttpProblem } from '../http/problem.js';
import type { FleetView } from '../scope/fleet-view.js';
import { checkClusterLimits } from './cluster-limits.js';
import { GrantQueue, type Planner } from './grant-queue.js';
import type { Requester } from './requester.js';
import { reservationDocument } from './reservation-document.js';
import type { ReservationSpec } from './reservation-spec.js';
import { ReservedRoom } from './reserved-room.js';
import { withinCap } from './within-cap.js';
import { WorkloadBudget } from './workload-budget.js';

const PATTERN_BUDGET_IN_LINE_MS = 1000;

/** So many replicas, or copies if the spec is by copies. */
interface Share {
  cluster: string;
  count: number;
  /** How many of them have room only on nodes that a pool would add. */
  onNewNodes?: number;
}

interface Draft {
  record: ReservationRecord;
  document: NewReservation;
}

/** The hub's one GrantQueue, and the reservations that plans give to it. */
@Injectable()
export class Grants extends GrantQueue {
  private readonly budget = new WorkloadBudget();

  constructor(
    store: Store,
    sync: CacheSync,
    private readonly fleet: FleetCache,
    private readonly fitter: Fitter,
    private readonly reserved: ReservedRoom,
  ) {
    super(store.reservations, sync);
  }

  /** No plan is granted past the cap of the caller's team. */
  override grant<Answer>(plan: Planner<Answer>, requester: Requester): Promise<Answer> {
    const { scope } = requester.caller;
    return super.grant(
      async (now) => withinCap(await plan(now), scope, this.fleet.reservations, now),
      requester,
    );
  }

  /** A plan's fit. Other plans wait for it, so call `Fitter.prepare` before joining the line. */
  fitIn(cluster: CachedCluster, request: GroupRequest, now: number): Steps<WorkloadFit> {
    return this.fitter.inCluster(cluster, request, now, PATTERN_BUDGET_IN_LINE_MS);
  }

  /** Reservations of one workload for a plan to return, once fit has found room for them. */
  *draft(view: FleetView, spec: ReservationSpec, shares: readonly Share[], now: number): Steps<Draft[]> {
    yield* this.budget.check(spec.workload, shares.length, this.fleet.reservations.values(), now);
    const drafts: Draft[] = [];
    for (const share of shares) {
      drafts.push(yield* this.draftOne(view, spec, share, now));
      yield;
    }
    return drafts;
  }

  /** Its pods' nodes are chosen here, once. */
  private *draftOne(
    view: FleetView,
    { byCopies, nodeGroup, ...spec }: ReservationSpec,
    { cluster, count, onNewNodes }: Share,
    now: number,
  ): Steps<Draft> {
    const terms = { ...spec, id: randomUUID(), cluster, copies: byCopies ? count : null };
    const workload = reservedWorkload(terms);
    const held = yield* this.fitter.nodesToAssume(
      view.get(cluster),
      { workload, nodeGroup, include: onNewNodes ? ['scaleUp'] : [] },
      count,
      now,
    );
    if (typeof held === 'string')
      throw new HttpProblem(409, `the room in "${cluster}" cannot be held: ${held}`);
    const { nodes: assumedNodes, assignment, domains } = held;

    // No pause from here on: the pods and the other reservations' progress have to be of one moment.
    const contents = view.get(cluster).contents(now);
    const earlier = this.reserved.reservationsIn(cluster, now);
    const { pods } = checkedState(cluster, contents);
    checkClusterLimits(terms, earlier, pods);
    const none = workload.podSets.map(() => 0);
    const record: ReservationRecord = {
      ...terms,
      nodeGroup: nodeGroup ?? null,
      replicas: count * total(workload.podSets.map((podSet) => podSet.count)),
      bound: 0,
      progress: { bound: none, pending: none },
      assumedNodes,
      atGrant: {
        ...readAtGrant(contents, { ...terms, assumedNodes }, workload, earlier),
        ...(domains && { domains }),
        onNewNodes,
      },
      // A newer reservation gives way to an older one, so the order of creation must be the order of granting whatever the clocks say.
      createdAt: new Date(Math.max(now, (earlier.at(-1)?.createdAt.getTime() ?? 0) + 1)),
      expiresAt: new Date(now + spec.ttlSeconds * 1000),
    };
    const steering = typeof assignment === 'string' ? { notEvaluated: [assignment] } : { assignment };
    return { record, document: { ...reservationDocument(record), ...steering } };
  }
}

function checkedState(cluster: string, { state }: ClusterContents): ClusterState {
  if (!state) throw new HttpProblem(409, `the room in "${cluster}" is not known: it has lost its figures`);
  return state.value;
}
