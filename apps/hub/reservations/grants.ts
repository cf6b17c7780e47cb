import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import type { ReservationRecord } from '#store/repositories/reservations.js';
import { Store } from '#store/store.js';
import { CacheSync } from '../fleet/cache-sync.js';
import { HttpProblem } from '../http/problem.js';
import { KeyedMutex } from '../keyed-mutex.js';
import { Holds } from './holds.js';
import type { Idempotency } from './idempotency.js';

const MAX_WAITING = 1000;
const PATIENCE_MS = 20_000;
/** Every fit in a cluster goes through them all. */
const MAX_HOLDERS = 1000;

export type ReservationSpec = Pick<ReservationRecord, 'cluster' | 'workload' | 'replicas' | 'ttlSeconds'> & {
  nodeGroup?: string;
};

/** What to store and answer, or how to end if there is no room. */
export type Plan<Answer> = { reservations: ReservationRecord[]; answer: Answer } | { decline: () => Answer };

/** Hands out room. Plans are made from memory, and Postgres takes one only if no other got in before it. */
@Injectable()
export class Grants {
  private readonly mutex = new KeyedMutex();
  private waiting = 0;

  constructor(
    private readonly store: Store,
    private readonly sync: CacheSync,
    private readonly holds: Holds,
  ) {}

  /** `plan` may be called several times. By the time of the answer, this process counts what was granted. */
  async grant<Answer>(plan: (now: number) => Plan<Answer>, idempotency?: Idempotency): Promise<Answer> {
    if (this.waiting >= MAX_WAITING) throw busy();
    const deadline = Date.now() + PATIENCE_MS;
    this.waiting++;
    const answer = await this.mutex
      .run('', () => this.settle(plan, deadline, idempotency))
      .finally(() => this.waiting--);
    await this.sync.catchUp();
    return answer;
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

  private async settle<Answer>(
    plan: (now: number) => Plan<Answer>,
    deadline: number,
    idempotency?: Idempotency,
  ): Promise<Answer> {
    while (Date.now() < deadline) {
      await this.sync.catchUp();
      const earlier = await this.recall<Answer>(idempotency);
      if (earlier) return earlier;

      const asOf = { revision: this.sync.revision, time: new Date() };
      const planned = plan(asOf.time.getTime());
      // The room may just have gone to this very request, sent to another process too.
      if ('decline' in planned) return (await this.recall<Answer>(idempotency)) ?? planned.decline();
      const { reservations, answer } = planned;
      const kept = idempotency && { ...idempotency, answer };
      if (await this.store.reservations.grant(reservations, asOf, kept)) return answer;
    }
    throw busy();
  }

  private async recall<Answer>(idempotency?: Idempotency): Promise<Answer | undefined> {
    const kept = idempotency && (await this.store.reservations.findAnswer(idempotency.key));
    if (kept && kept.requestHash !== idempotency.requestHash) {
      throw HttpProblem.ofFields(
        [{ field: 'Idempotency-Key', message: 'was used for another request' }],
        422,
      );
    }
    return kept?.answer as Answer | undefined;
  }
}

function busy(): HttpProblem {
  return new HttpProblem(503, 'too many reservations are waiting; try again shortly', {
    retryAfterSeconds: 1,
  });
}
