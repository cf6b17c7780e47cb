import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { ReservationRecord } from '#store/repositories/reservations.js';
import { Store } from '#store/store.js';
import { CacheSync } from '../fleet/cache-sync.js';
import { HttpProblem } from '../http/problem.js';
import { GrantQueue } from './grant-queue.js';
import { Holds } from './holds.js';

/** Every fit in a cluster goes through them all. */
const MAX_HOLDERS = 1000;

export type ReservationSpec = Pick<ReservationRecord, 'cluster' | 'workload' | 'replicas' | 'ttlSeconds'> & {
  nodeGroup?: string;
};

/** The hub's one GrantQueue, and the reservations that plans give to it. */
@Injectable()
export class Grants extends GrantQueue {
  constructor(
    store: Store,
    sync: CacheSync,
    private readonly holds: Holds,
  ) {
    super(store.reservations, sync);
  }

  /** A reservation for a plan to return. */
  draft({ nodeGroup, ...spec }: ReservationSpec, now: number): ReservationRecord {
    const holders = this.holds.holders(spec.cluster, now);
    if (holders.length >= MAX_HOLDERS) {
      const detail = `"${spec.cluster}" has ${MAX_HOLDERS} reservations that hold room, which is the limit`;
      throw new HttpProblem(429, detail, { retryAfterSeconds: 5 });
    }
    // Fit replays reservations in order of creation, which must be the order of granting whatever the clocks say.
    const createdAt = new Date(Math.max(now, (holders.at(-1)?.createdAt.getTime() ?? 0) + 1));
    const expiresAt = new Date(now + spec.ttlSeconds * 1000);
    return { ...spec, id: randomUUID(), nodeGroup: nodeGroup ?? null, bound: 0, createdAt, expiresAt };
  }
}
