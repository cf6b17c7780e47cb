import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type {
  GrantedReservation,
  ParsedReservationRequest,
  Reservation,
  reservationListQuery,
} from '#contracts/reservation.js';
import { ownsReservation } from '#domain/access/scope.js';
import { compareText } from '#domain/ordering.js';
import { ineligibility } from '#domain/placement/eligibility.js';
import { roomOf, shortageReasons } from '#domain/placement/filters.js';
import type { Steps } from '#domain/steps.js';
import type { ReservationRecord } from '#store/repositories/reservations.js';
import { Store } from '#store/store.js';
import type { Asker } from '../auth/caller.js';
import { Fitter } from '../fit/fitter.js';
import type { FleetView } from '../scope/fleet-view.js';
import { CacheSync } from '../fleet/cache-sync.js';
import { listAnswer, type LongAnswer } from '../http/answers.js';
import { decodeContinue, encodeContinue } from '../http/paging.js';
import { HttpProblem } from '../http/problem.js';
import { mustExist } from '../node-groups/known-groups.js';
import { TimeSlice } from '../time-slice.js';
import type { Plan } from './grant-queue.js';
import { Grants } from './grants.js';
import { specOf } from './reservation-spec.js';
import type { Requester } from './requester.js';
import { reservationDocument } from './reservation-document.js';

export type ReservationListQuery = z.output<typeof reservationListQuery>;

const unknownReservation = (id: string): HttpProblem =>
  new HttpProblem(404, `there is no reservation "${id}": it may have expired or been released`);

type Position = Pick<ReservationRecord, 'createdAt' | 'id'>;

const byCreation = (a: Position, b: Position): number =>
  a.createdAt.getTime() - b.createdAt.getTime() || compareText(a.id, b.id);
const positionText = ({ createdAt, id }: Position): string => `${createdAt.toISOString()} ${id}`;
const positionSchema = z
  .string()
  .transform((text) => text.split(' '))
  .pipe(z.tuple([z.iso.datetime(), z.string()]))
  .transform(([time, id]): Position => ({ createdAt: new Date(time), id }));

@Injectable()
export class ReservationsService {
  constructor(
    private readonly store: Store,
    private readonly sync: CacheSync,
    private readonly fitter: Fitter,
    private readonly grants: Grants,
  ) {}

  async reserve(request: ParsedReservationRequest, requester: Requester): Promise<GrantedReservation> {
    // Before joining the line, where others would wait for it.
    const cluster = requester.fleet.find(request.cluster);
    if (cluster) await new TimeSlice().run(this.fitter.prepare([cluster], request.nodeGroup));
    return this.grants.grant((now) => new TimeSlice().run(this.plan(request, requester, now)), requester);
  }

  list(fleet: FleetView, { cluster, limit, continue: token }: ReservationListQuery): LongAnswer {
    const after = decodeContinue(token, positionSchema);
    if (cluster !== undefined) fleet.get(cluster);
    const live = fleet
      .reservations(Date.now())
      .filter(
        (record) => (!cluster || record.cluster === cluster) && (!after || byCreation(record, after) > 0),
      );
    return listAnswer({
      items: live.sort(byCreation),
      limit,
      json: (record) => JSON.stringify(reservationDocument(record)),
      rest: (last) => ({
        continue: last && encodeContinue(positionText(last)),
        warnings: [...fleet.warnings],
      }),
    });
  }

  async get(fleet: FleetView, id: string): Promise<Reservation> {
    // Another process may have granted or renewed it a moment ago.
    if (!fleet.reservation(id, Date.now())) await this.sync.catchUp();
    return reservationDocument(mustFind(fleet, id));
  }

  async renew(asker: Asker, id: string, ttlSeconds?: number): Promise<Reservation> {
    const record = await this.own(asker, id);
    if (!(await this.store.reservations.renew(record, ttlSeconds ?? record.ttlSeconds, asker.caller)))
      throw unknownReservation(id);
    await this.sync.catchUp();
    return reservationDocument(mustFind(asker.fleet, id));
  }

  async release(asker: Asker, id: string): Promise<void> {
    if (!(await this.store.reservations.release(await this.own(asker, id), asker.caller)))
      throw unknownReservation(id);
    await this.sync.catchUp();
  }

  private async own({ caller, fleet }: Asker, id: string): Promise<ReservationRecord> {
    await this.sync.catchUp();
    const record = mustFind(fleet, id);
    if (ownsReservation(caller.scope, record.team)) return record;
    throw new HttpProblem(
      403,
      `the reservation is ${record.team ? `the team ${record.team}'s` : "not your team's"}`,
    );
  }

  private *plan(
    request: ParsedReservationRequest,
    { caller, fleet }: Requester,
    now: number,
  ): Steps<Plan<GrantedReservation>> {
    const { cluster, copies, include, maxAge, nodeGroup } = request;
    const cached = fleet.get(cluster);
    if (nodeGroup !== undefined) mustExist(fleet, nodeGroup, now);
    const conflict = (summary: string, reasons: string[]): Plan<Reservation> => ({
      decline() {
        throw new HttpProblem(409, `${summary}: ${reasons.join('; ')}`);
      },
    });

    const objections = ineligibility(cached.candidate(now), maxAge, now);
    if (objections.length > 0) return conflict(`"${cluster}" is not eligible`, objections);
    const { spec, asked, warnings } = specOf(request, caller);
    const [count, unit] =
      copies === undefined ? [request.replicas!, 'replica' as const] : [copies, 'copy' as const];
    let fit = yield* this.grants.fitIn(cached, asked, now);
    if (include?.length && (roomOf(fit, { unit }) ?? count) < count)
      fit = yield* this.grants.fitIn(cached, { ...asked, include }, now);
    const room = roomOf(fit.withScaleUp ?? fit, { unit });
    if (room === undefined) return conflict(`the room in "${cluster}" is not known`, fit.reasons);
    if (room < count) {
      const units = copies === undefined ? '' : room === 1 ? ' copy' : ' copies';
      return conflict(`"${cluster}" has room for ${room}${units}, not ${count}`, shortageReasons(fit));
    }
    const onNewNodes = Math.max(0, count - roomOf(fit, { unit })!) || undefined;
    const { record, document } = (yield* this.grants.draft(
      fleet,
      spec,
      [{ cluster, count, onNewNodes }],
      now,
    ))[0]!;
    const all = [...request.workload.warnings, ...warnings];
    const notEvaluated = [...fit.notEvaluated, ...(document.notEvaluated ?? [])];
    return {
      reservations: [record],
      answer: {
        ...document,
        ...(all.length > 0 && { warnings: all }),
        ...(notEvaluated.length > 0 && { notEvaluated }),
      },
    };
  }
}

function mustFind(fleet: FleetView, id: string): ReservationRecord {
  const record = fleet.reservation(id, Date.now());
  if (!record) throw unknownReservation(id);
  return record;
}
