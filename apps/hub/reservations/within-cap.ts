import type { Scope } from '#domain/access/scope.js';
import { excessesOver } from '#domain/access/team-cap.js';
import type { ReservationRecord } from '#store/repositories/reservations.js';
import { HttpProblem } from '../http/problem.js';
import type { Plan } from './grant-queue.js';

/** The plan with the team's reservations that it has counted, for Postgres to confirm. Past the cap, a refusal. */
export function withinCap<Answer>(
  plan: Plan<Answer>,
  scope: Scope | null,
  all: ReadonlyMap<string, ReservationRecord>,
  now: number,
): Plan<Answer> {
  const { team, maxReserved } = scope ?? {};
  if ('decline' in plan || !team || !maxReserved) return plan;
  const held = [...all.values()].filter((record) => record.team === team && record.expiresAt.getTime() > now);
  const excesses = excessesOver(maxReserved, held, plan.reservations);
  if (excesses.length === 0) return { ...plan, counted: { team, ids: held.map(({ id }) => id) } };
  return {
    decline() {
      throw new HttpProblem(
        409,
        `this would take the team ${team} past its maxReserved: ${excesses.join('; ')}`,
      );
    },
  };
}
