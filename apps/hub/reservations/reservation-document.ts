import type { Reservation } from '#contracts/reservation.js';
import { RESERVATION_LABEL } from '#domain/reservations/reservation.js';
import type { ReservationRecord } from '#store/repositories/reservations.js';

/** A reservation as the API shows it. */
export function reservationDocument(record: ReservationRecord): Reservation {
  const { id, cluster, nodeGroup, replicas, bound, ttlSeconds } = record;
  const { kind, name, namespace, podSets } = record.workload;
  return {
    id,
    cluster,
    workload: { kind, name, namespace, podSets },
    nodeGroup: nodeGroup ?? undefined,
    replicas,
    remaining: replicas - bound,
    podLabels: { [RESERVATION_LABEL]: id },
    ttlSeconds,
    createdAt: record.createdAt.toISOString(),
    expiresAt: record.expiresAt.toISOString(),
  };
}
