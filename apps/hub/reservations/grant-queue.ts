import type { Actor } from '#store/repositories/audit.js';
import type { Basis, ReservationRecord, ReservationRepository } from '#store/repositories/reservations.js';
import { HttpProblem } from '../http/problem.js';
import { SharedLimit } from '../http/shared-limit.js';
import { KeyedMutex } from '../keyed-mutex.js';
import type { Idempotency } from './requester.js';

const PATIENCE_MS = 20_000;

/** What to store and answer, or how to end if there is no room. */
export type Plan<Answer> =
  | { reservations: ReservationRecord[]; answer: Answer; counted?: Basis['counted'] }
  | { decline: () => Answer };

export type Planner<Answer> = (now: number) => Plan<Answer> | Promise<Plan<Answer>>;

export type GrantStore = Pick<ReservationRepository, 'grant' | 'findAnswer'>;

/** The memory from which plans are made. */
export interface PlanningCache {
  readonly revision: number;
  catchUp(): Promise<void>;
}

/**
 * Grants reservations one request at a time. A plan is made from memory, and Postgres stores it only if no
 * other process has changed its clusters' reservations since. Otherwise it is made again.
 */
export class GrantQueue {
  private readonly eachCaller = new KeyedMutex();
  private readonly everyone = new KeyedMutex();
  private readonly waiting = new SharedLimit({
    what: 'waiting reservations',
    total: 1000,
    share: 500,
    assured: 1,
    retryAfterSeconds: 1,
  });

  constructor(
    private readonly store: GrantStore,
    private readonly cache: PlanningCache,
  ) {}

  /** `plan` may be called several times. By the time of the answer, this process counts what was granted. */
  async grant<Answer>(
    plan: Planner<Answer>,
    { caller, idempotency }: { caller: Actor; idempotency?: Idempotency },
  ): Promise<Answer> {
    const deadline = Date.now() + PATIENCE_MS;
    this.waiting.take(caller.id);
    // Only a caller's first request stands in the common line, so callers take turns.
    const answer = await this.eachCaller
      .run(caller.id, () =>
        this.everyone.run('', () => this.planAndStore(plan, caller, deadline, idempotency)),
      )
      .finally(() => this.waiting.release(caller.id));
    await this.cache.catchUp();
    return answer;
  }

  private async planAndStore<Answer>(
    plan: Planner<Answer>,
    caller: Actor,
    deadline: number,
    idempotency?: Idempotency,
  ): Promise<Answer> {
    while (Date.now() < deadline) {
      await this.cache.catchUp();
      const earlier = await this.earlierAnswer<Answer>(idempotency);
      if (earlier) return earlier;

      const asOf = { revision: this.cache.revision, time: new Date() };
      const planned = await plan(asOf.time.getTime());
      // The room may just have gone to this very request, sent to another process too.
      if ('decline' in planned) return (await this.earlierAnswer<Answer>(idempotency)) ?? planned.decline();
      const { reservations, answer, counted } = planned;
      const kept = idempotency && { ...idempotency, answer };
      if (await this.store.grant(reservations, { ...asOf, counted }, caller, kept)) return answer;
    }
    throw new HttpProblem(503, 'too many reservations are waiting; try again shortly', {
      retryAfterSeconds: 1,
    });
  }

  private async earlierAnswer<Answer>(idempotency?: Idempotency): Promise<Answer | undefined> {
    const kept = idempotency && (await this.store.findAnswer(idempotency.key));
    if (kept && kept.requestHash !== idempotency.requestHash) {
      throw HttpProblem.ofFields(
        [{ field: 'Idempotency-Key', message: 'was used for another request' }],
        422,
      );
    }
    return kept?.answer as Answer | undefined;
  }
}
