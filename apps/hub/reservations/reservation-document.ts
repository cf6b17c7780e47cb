import type { Reservation } from '#contracts/reservation.js';
import {
  POD_SET_LABEL,
  podCountsOf,
  progressOf,
  RESERVATION_LABEL,
} from '#domain/reservations/reservation.js';
import { podSetLabelsOf } from '#domain/reservations/reserved-workload.js';
import type { ReservationRecord } from '#store/repositories/reservations.js';

/** A reservation as the API shows it. */
export function reservationDocument(record: ReservationRecord): Reservation {
  const { id, cluster, nodeGroup, copies, replicas, bound, selector, ttlSeconds } = record;
  const { kind, name, namespace, podSets } = record.workload;
  return {
    id,
    cluster,
    workload: { kind, name, namespace, podSets },
    nodeGroup: nodeGroup ?? undefined,
    copies: copies ?? undefined,
    replicas,
    remaining: replicas - bound,
    onNewNodes: record.atGrant?.onNewNodes,
    podLabels: selector ? {} : { [RESERVATION_LABEL]: id },
    selector: selector ?? undefined,
    podSets: record.workload.otherTemplates && podSetsOf(record),
    ttlSeconds,
    createdAt: record.createdAt.toISOString(),
    expiresAt: record.expiresAt.toISOString(),
  };
}

function podSetsOf(record: ReservationRecord): Reservation['podSets'] {
  const { id, workload, selector } = record;
  const [{ bound }, labels] = [progressOf(record), podSetLabelsOf(workload)];
  const labelsOf = (index: number): Reservation['podLabels'] => ({
    [RESERVATION_LABEL]: id,
    [POD_SET_LABEL]: labels[index]!,
  });
  return podCountsOf(record).map((replicas, index) => ({
    name: workload.podSets![index]!.name,
    replicas,
    remaining: replicas - bound[index]!,
    podLabels: selector ? {} : labelsOf(index),
  }));
}
