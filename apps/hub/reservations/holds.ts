import { Injectable } from '@nestjs/common';
import { getOrCreate } from '#domain/lookup.js';
import type { Hold } from '#domain/node-groups/group-fit.js';
import { compareText } from '#domain/ordering.js';
import { reservedWorkload } from '#domain/reservations/reservation.js';
import type { ReservationRecord } from '#store/repositories/reservations.js';
import { FleetCache } from '../fleet/fleet-cache.js';

/** The room that reservations hold in each cluster. */
@Injectable()
export class Holds {
  private byCluster?: Map<string, ReservationRecord[]>;
  private readonly prepared = new WeakMap<ReservationRecord, Hold>();

  constructor(private readonly fleet: FleetCache) {
    fleet.events.on('applied', ({ isWhole, reservations }) => {
      if (isWhole || reservations.length > 0) this.byCluster = undefined;
    });
  }

  /** The reservations that still hold room, in order of creation. */
  holders(cluster: string, now: number): ReservationRecord[] {
    this.byCluster ??= this.index();
    return this.byCluster.get(cluster)?.filter(({ expiresAt }) => expiresAt.getTime() > now) ?? [];
  }

  in(cluster: string, now: number): Hold[] {
    return this.holders(cluster, now).map((record) => {
      if (!this.prepared.has(record)) {
        this.prepared.set(record, {
          workload: reservedWorkload(record.workload, record.id),
          nodeGroup: record.nodeGroup ?? undefined,
          replicas: record.replicas - record.bound,
        });
      }
      return this.prepared.get(record)!;
    });
  }

  private index(): Map<string, ReservationRecord[]> {
    const byCluster = new Map<string, ReservationRecord[]>();
    const undrained = [...this.fleet.reservations.values()]
      .filter(({ replicas, bound }) => bound < replicas)
      .sort((a, b) => a.createdAt.getTime() - b.createdAt.getTime() || compareText(a.id, b.id));
    for (const record of undrained) getOrCreate(byCluster, record.cluster, () => []).push(record);
    return byCluster;
  }
}
