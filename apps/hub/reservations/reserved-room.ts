import { Injectable } from '@nestjs/common';
import { getOrCreate } from '#domain/lookup.js';
import { compareText } from '#domain/ordering.js';
import { type ReservedPods, reservedPodsOf } from '#domain/reservations/reserved-pods.js';
import type { Steps } from '#domain/steps.js';
import type { ReservationRecord } from '#store/repositories/reservations.js';
import { FleetCache } from '../fleet/fleet-cache.js';

interface Entry {
  record: ReservationRecord;
  /** Made when a fit first needs them. */
  pods?: ReservedPods[];
}

/** For each cluster, the reservations that hold room or may again: one with a selector does when its pods end. */
@Injectable()
export class ReservedRoom {
  private readonly byCluster = new Map<string, Entry[]>();
  private readonly byId = new Map<string, Entry>();

  constructor(fleet: FleetCache) {
    for (const record of fleet.reservations.values()) this.add(record);
    fleet.events.on('applied', ({ isWhole, reservations }) => {
      for (const id of isWhole ? [...this.byId.keys()] : reservations.map(({ key }) => key)) this.remove(id);
      for (const { record } of reservations) if (record) this.add(record);
    });
  }

  hasAny(cluster: string): boolean {
    return this.byCluster.has(cluster);
  }

  /** The live ones, in order of creation. */
  reservationsIn(cluster: string, now: number): ReservationRecord[] {
    return this.live(cluster, now).map(({ record }) => record);
  }

  /** Reads the workloads of new reservations one in a step, which `podsIn` would do all at once. */
  *prepare(cluster: string, now: number): Steps {
    for (const entry of this.live(cluster, now)) {
      if (entry.pods) continue;
      entry.pods = podsOf(entry.record);
      yield;
    }
  }

  podsIn(cluster: string, now: number): ReservedPods[] {
    const all: ReservedPods[] = [];
    for (const entry of this.live(cluster, now)) all.push(...(entry.pods ??= podsOf(entry.record)));
    return all;
  }

  private live(cluster: string, now: number): Entry[] {
    return this.byCluster.get(cluster)?.filter(({ record }) => record.expiresAt.getTime() > now) ?? [];
  }

  private add(record: ReservationRecord): void {
    if (record.bound >= record.replicas && !record.selector) return;
    const entry = { record };
    const entries = getOrCreate(this.byCluster, record.cluster, () => []);
    const isOlder = ({ record: other }: Entry): boolean =>
      (other.createdAt.getTime() - record.createdAt.getTime() || compareText(other.id, record.id)) < 0;
    entries.splice(entries.findLastIndex(isOlder) + 1, 0, entry);
    this.byId.set(record.id, entry);
  }

  private remove(id: string): void {
    const entry = this.byId.get(id);
    if (!entry) return;
    const entries = this.byCluster.get(entry.record.cluster)!;
    entries.splice(entries.indexOf(entry), 1);
    if (entries.length === 0) this.byCluster.delete(entry.record.cluster);
    this.byId.delete(id);
  }
}

function podsOf(record: ReservationRecord): ReservedPods[] {
  return record.bound < record.replicas ? reservedPodsOf(record) : [];
}
