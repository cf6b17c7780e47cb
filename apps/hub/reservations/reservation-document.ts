import type { Reservation } from '#contracts/reservation.js';
import { formatAmounts } from '#domain/kubernetes/pod-requests.js';
import { heldBy } from '#domain/reservations/held-amounts.js';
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
    resources: formatAmounts(heldBy(record)),
    onNewNodes: record.atGrant?.onNewNodes,
    podLabels: selector ? {} : { [RESERVATION_LABEL]: id },
    selector: selector ?? undefined,
    podSets: record.workload.otherTemplates && podSetsOf(record),
    ttlSeconds,
    createdBy: record.creator?.id,
    creatorDescription: record.creator?.description ?? undefined,
    team: record.team ?? undefined,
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
