import { compareText } from '../ordering.js';
import type { Contender, PlacementQuery, Rejected } from './policy.js';

/** Current replicas that are to leave a cluster. */
export interface Move {
  from: string;
  replicas: number;
  copies?: number;
  reasons: string[];
}

export const UNREGISTERED = 'no cluster of this name is registered';

/** By name. `shares` goes with `picked`, and is absent if no replicas were divided. */
export function movesOf(
  { current = {}, replicas }: PlacementQuery,
  picked: readonly Contender[],
  shares: readonly number[] | undefined,
  rejected: readonly Rejected[],
): Move[] {
  const kept = new Map(picked.map(({ cluster }, index) => [cluster.name, shares?.[index] ?? Infinity]));
  const reasonsAgainst = new Map(rejected.map(({ name, reasons }) => [name, reasons]));
  return Object.entries(current)
    .map(([from, count]) => ({
      from,
      replicas: count - (kept.get(from) ?? 0),
      reasons: kept.has(from) ? [`scaled down to ${replicas}`] : (reasonsAgainst.get(from) ?? [UNREGISTERED]),
    }))
    .filter((move) => move.replicas > 0)
    .sort((a, b) => compareText(a.from, b.from));
}
