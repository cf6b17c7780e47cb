import type { Division } from './policy.js';
import { apportion, type Claim } from './webster.js';

/** A picked cluster, as division sees it. */
export interface Taker {
  current: number;
  /** At least 1, and at least `current`. */
  room: number;
  weight: number;
}

/** Each taker's share; a tie goes to the earlier one. Scaling up only adds, and scaling down only removes. */
export function divide(replicas: number, division: Division, takers: readonly Taker[]): number[] {
  if (division === 'Duplicated') return takers.map(({ room }) => Math.min(room, replicas));
  const isShrinking = takers.reduce((sum, { current }) => sum + current, 0) > replicas;
  const claims = takers.map(({ current, room, weight }) => ({
    weight: division === 'FreeRoom' ? room : weight,
    least: isShrinking ? 0 : current,
    most: isShrinking ? current : room,
  }));
  return division === 'Aggregated' ? aggregate(replicas, claims) : apportion(replicas, claims);
}

/** As `divide`, but room on new nodes is shared out only once all the room that exists is taken. */
export function divideTodayFirst(
  replicas: number,
  division: Division,
  takers: readonly (Taker & { roomToday: number })[],
): number[] {
  if (division === 'Duplicated' || takers.every(({ room, roomToday }) => room === roomToday))
    return divide(replicas, division, takers);
  const open = takers.filter(({ roomToday }) => roomToday > 0);
  const first = divide(
    replicas,
    division,
    open.map((each) => ({ ...each, room: each.roomToday })),
  );
  const shares = new Map(open.map((each, index) => [each, first[index]!]));
  return divide(
    replicas,
    division,
    takers.map((each) => ({ ...each, current: shares.get(each) ?? 0 })),
  );
}

/** Gives one to each that has none. It comes from the share that grows most, or else from the largest. */
export function withOneEach(shares: readonly number[], takers: readonly Taker[]): number[] {
  const evened = [...shares];
  const growth = (index: number): number => evened[index]! - takers[index]!.current;
  for (const [index, share] of shares.entries()) {
    if (share > 0) continue;
    const [giver] = [...evened.keys()]
      .filter((at) => evened[at]! > 1)
      .sort((a, b) => growth(b) - growth(a) || evened[b]! - evened[a]!);
    if (giver === undefined) break;
    evened[giver]!--;
    evened[index] = 1;
  }
  return evened;
}

/** Uses few clusters: fills those in use, then the roomiest, until the remainder fits into a single one. */
function aggregate(replicas: number, claims: readonly Claim[]): number[] {
  const shares = claims.map(({ least }) => least);
  let rest = shares.reduce((left, share) => left - share, replicas);
  const spare = (index: number): number => claims[index]!.most - shares[index]!;
  const give = (index: number): void => {
    const more = Math.min(rest, spare(index));
    shares[index]! += more;
    rest -= more;
  };
  const indices = [...claims.keys()];
  for (const index of indices) if (shares[index]! > 0) give(index);
  for (const roomiest of indices.toSorted((a, b) => spare(b) - spare(a))) {
    if (rest === 0) break;
    give(spare(roomiest) >= rest ? indices.find((index) => spare(index) >= rest)! : roomiest);
  }
  return shares;
}
