import type { Room } from '../room.js';

/**
 * A rule that the replicas themselves count towards: no topology domain may hold more than `maxSkew` pods above
 * the emptiest counted one. Anti-affinity among replicas is the case of a skew of 1 with no domain counted.
 */
export interface DomainLimit {
  reason: string;
  /** Each node's domain, or -1 for a node that the rule does not bind. */
  codes: Int32Array;
  /** The pods in each domain. */
  counts: Float64Array;
  /** The domains that the minimum is taken over. With none it stays at 0. */
  counted: readonly number[];
  maxSkew: number;
}

/** The most pods that a domain may hold: now, or once each domain has taken `more`. */
export function ceilingOf({ counts, counted, maxSkew }: DomainLimit, more?: Float64Array): number {
  let least = counted.length > 0 ? Infinity : 0;
  for (const domain of counted) least = Math.min(least, counts[domain]! + (more ? more[domain]! : 0));
  return least + maxSkew;
}

/** Each domain's room, and whether every domain has it on a single node. */
function capacityOf(
  { codes, counts }: DomainLimit,
  { nodes, perNode }: Room,
): { capacity: Float64Array; single: boolean } {
  const capacity = new Float64Array(counts.length);
  let single = true;
  for (const node of nodes) {
    const domain = codes[node]!;
    if (domain < 0 || perNode[node] === 0) continue;
    if (capacity[domain]! > 0) single = false;
    capacity[domain]! += perNode[node]!;
  }
  return { capacity, single };
}

/** Folds into the room each limit that comes down to a number per node. Returns those that still bind. */
export function foldLimits(room: Room, limits: readonly DomainLimit[]): DomainLimit[] {
  const left = limits.filter((limit) => {
    const { codes, counts } = limit;
    const { capacity, single } = capacityOf(limit, room);
    const now = ceilingOf(limit);
    if (capacity.every((more, domain) => more === 0 || counts[domain]! + more <= now)) return false;

    const highest = ceilingOf(limit, capacity);
    const cause = room.cause(limit.reason);
    for (const node of room.nodes) {
      const domain = codes[node]!;
      if (domain >= 0) room.cap(node, Math.max(0, highest - counts[domain]!), cause);
    }
    return !(single && highest === now);
  });
  return left.length > 1 && left.length < limits.length ? foldLimits(room, left) : left;
}

/** Under one limit the order of binding does not matter: every domain fills up to the highest ceiling. */
export function countUnderLimit(room: Room, limit: DomainLimit): number {
  const { codes, counts } = limit;
  const { capacity } = capacityOf(limit, room);
  const ceiling = ceilingOf(limit, capacity);
  const allowed = capacity.map((more, domain) => Math.min(more, Math.max(0, ceiling - counts[domain]!)));
  const cause = room.cause(limit.reason);
  let total = allowed.reduce((sum, replicas) => sum + replicas, 0);
  for (const node of room.nodes) {
    const domain = codes[node]!;
    if (domain < 0) total += room.perNode[node]!;
    else if (room.perNode[node]! > 0 && allowed[domain]! < capacity[domain]!) room.causes[node] = cause;
  }
  return total;
}
