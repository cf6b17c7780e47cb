import type { FeasibleNodes } from '../feasible-nodes.js';

/**
 * A rule that the replicas themselves count towards: no topology domain may hold more than `maxSkew` pods above
 * the emptiest counted one. Anti-affinity among replicas is the case of a skew of 1 with no domain counted.
 */
export interface DomainLimit {
  reason: string;
  /** Each node's domain, or -1 for a node that the rule does not bind. */
  codes: Int32Array;
  /** How many domains have a node. */
  distinct: number;
  /** The pods in each domain. */
  counts: Float64Array;
  /** The domains that the minimum is taken over. With none it stays at 0. */
  counted: readonly number[];
  maxSkew: number;
}

/** The most pods that a domain may hold: now, or once each domain has taken `more`. */
export function ceilingOf({ counts, counted, maxSkew }: DomainLimit, more?: Float64Array): number {
  let least = counted.length > 0 ? Infinity : 0;
  for (let index = 0; index < counted.length; index++) {
    const domain = counted[index]!;
    const count = counts[domain]! + (more ? more[domain]! : 0);
    if (count < least) least = count;
  }
  return least + maxSkew;
}

/** The nodes that can take the next replica. */
export function nextChoices(feasible: FeasibleNodes, limits: readonly DomainLimit[]): Int32Array {
  return limits.reduce((open, limit) => {
    const ceiling = ceilingOf(limit);
    return open.filter((node) => (limit.counts[limit.codes[node]!] ?? 0) < ceiling);
  }, feasible.open());
}

/** How many replicas each domain's nodes hold, and whether every domain has them on a single node. */
function capacityOf(
  { codes, counts }: DomainLimit,
  { slots, replicas }: FeasibleNodes,
): { capacity: Float64Array; single: boolean } {
  const capacity = new Float64Array(counts.length);
  let single = true;
  for (let index = 0; index < slots.length; index++) {
    const node = slots[index]!;
    const domain = codes[node]!;
    if (domain < 0 || replicas[node] === 0) continue;
    if (capacity[domain]! > 0) single = false;
    capacity[domain]! += replicas[node]!;
  }
  return { capacity, single };
}

/**
 * Caps each node at what its domain could ever take, and gives the limits that this does not settle. One replica
 * for each hostname, for example, comes down to a cap of 1 on every node.
 */
export function foldLimits(feasible: FeasibleNodes, limits: readonly DomainLimit[]): DomainLimit[] {
  const left = limits.filter((limit) => {
    const { codes, counts } = limit;
    const { capacity, single } = capacityOf(limit, feasible);
    const now = ceilingOf(limit);
    if (capacity.every((more, domain) => more === 0 || counts[domain]! + more <= now)) return false;

    const highest = ceilingOf(limit, capacity);
    const cause = feasible.cause(limit.reason);
    const { slots } = feasible;
    for (let index = 0; index < slots.length; index++) {
      const domain = codes[slots[index]!]!;
      if (domain >= 0) feasible.cap(slots[index]!, Math.max(0, highest - counts[domain]!), cause);
    }
    return !(single && highest === now);
  });
  return left.length > 1 && left.length < limits.length ? foldLimits(feasible, left) : left;
}

/** By domain, what its nodes hold and how much of that the limit allows. */
export function allowanceOf(
  feasible: FeasibleNodes,
  limit: DomainLimit,
): { capacity: Float64Array; allowed: Float64Array } {
  const { counts } = limit;
  const { capacity } = capacityOf(limit, feasible);
  const ceiling = ceilingOf(limit, capacity);
  const allowed = capacity.map((more, domain) => Math.min(more, Math.max(0, ceiling - counts[domain]!)));
  return { capacity, allowed };
}

/** Under one limit the order of binding does not matter: every domain fills up to the highest ceiling. */
export function countUnderLimit(feasible: FeasibleNodes, limit: DomainLimit): number {
  const { codes } = limit;
  const { capacity, allowed } = allowanceOf(feasible, limit);
  const cause = feasible.cause(limit.reason);
  const { slots, replicas, causes } = feasible;
  let total = allowed.reduce((sum, count) => sum + count, 0);
  for (let index = 0; index < slots.length; index++) {
    const node = slots[index]!;
    const domain = codes[node]!;
    if (domain < 0) total += replicas[node]!;
    else if (replicas[node]! > 0 && allowed[domain]! < capacity[domain]!) causes[node] = cause;
  }
  return total;
}
