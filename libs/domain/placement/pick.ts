import type { Steps } from '../steps.js';
import type { Contender } from './policy.js';
import type { Spread } from './spread.js';

/**
 * Picks up to `count` of the ranked contenders, one at a time. In order of importance, it prefers a cluster that
 * is large enough for all `replicas` to fit in the end, one that has replicas already, the more even spread, and
 * the better rank. With `holdsOn`, those that have replicas are picked whatever their room and spread.
 */
export function* pickN(
  ranked: readonly Contender[],
  count: number,
  spreads: readonly Spread[],
  replicas = 0,
  holdsOn = false,
): Steps<Contender[]> {
  if (spreads.length === 0 && replicas === 0) return ranked.slice(0, count);
  const left = [...ranked];
  const rooms = left.map(({ room }) => room).sort((a, b) => b - a);
  const picked: Contender[] = [];
  let unplaced = replicas;
  while (picked.length < count) {
    const next =
      holdsOn && left[0]?.current
        ? left[0]
        : best(left, spreads, leastUsefulRoom(rooms, count - picked.length, unplaced));
    if (!next) break;
    picked.push(next);
    left.splice(left.indexOf(next), 1);
    rooms.splice(rooms.indexOf(next.room), 1);
    unplaced -= next.room;
    for (const spread of spreads) spread.pick(next.cluster);
    yield;
  }
  return picked;
}

/**
 * The least room that the next pick must have so as not to cause a shortfall. With rooms of 8, 5 and 1, two picks
 * to go and 12 replicas, the last pick can hold 8, so this one needs 4. If a shortfall is certain, only the
 * `picks` roomiest clusters qualify.
 */
function leastUsefulRoom(descending: readonly number[], picks: number, replicas: number): number {
  const afterwards = descending.slice(0, picks - 1).reduce((sum, room) => sum + room, 0);
  return Math.min(replicas - afterwards, descending[picks - 1] ?? 0);
}

function best(ranked: readonly Contender[], spreads: readonly Spread[], room: number): Contender | undefined {
  let leader: { contender: Contender; tier: number; evenness: number } | undefined;
  for (const contender of ranked) {
    const tier = (contender.room >= room ? 2 : 0) + (contender.current > 0 ? 1 : 0);
    if (leader && tier < leader.tier) continue;
    let evenness = 0;
    for (const spread of spreads) evenness += spread.score(contender.cluster);
    if (evenness === -Infinity) continue;
    if (!leader || tier > leader.tier || evenness > leader.evenness) leader = { contender, tier, evenness };
  }
  return leader?.contender;
}
