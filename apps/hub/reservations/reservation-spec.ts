import { randomUUID } from 'node:crypto';
import type { ParsedReservationRequest } from '#contracts/reservation.js';
import type { GroupRequest } from '#domain/node-groups/cluster-fitter.js';
import { reservedWorkload, storedWorkloadOf } from '#domain/reservations/reserved-workload.js';
import { selectorWarnings } from '#domain/reservations/selector.js';
import type { ReservationRecord } from '#store/repositories/reservations.js';
import type { Caller } from '../auth/caller.js';

/** What the reservations of one request have in common. */
export interface ReservationSpec extends Pick<
  ReservationRecord,
  'workload' | 'selector' | 'ttlSeconds' | 'creator' | 'team'
> {
  byCopies: boolean;
  nodeGroup?: string;
}

/** `asked` is what has to fit. */
export function specOf(
  request: Omit<ParsedReservationRequest, 'cluster'>,
  { id, description, scope }: Caller,
): {
  spec: ReservationSpec;
  asked: GroupRequest;
  warnings: string[];
} {
  const { copies = null, selector = null, nodeGroup, ttlSeconds } = request;
  const workload = storedWorkloadOf(request.workload, request);
  return {
    spec: {
      workload,
      selector,
      ttlSeconds,
      nodeGroup,
      creator: { id, description },
      team: scope?.team ?? null,
      byCopies: copies !== null,
    },
    // The pods will carry a reservation's id as a label. The real ids come later, so fit counts with a made-up one.
    asked: { workload: reservedWorkload({ id: randomUUID(), workload, copies, selector }), nodeGroup },
    warnings: selector ? selectorWarnings(selector, workload) : [],
  };
}
