import { formatAmount } from '../../kubernetes/quantity.js';

/** What a quota key has left, and what one replica or copy takes of it. */
export interface QuotaCharge {
  /** Names the quota and the key. */
  title: string;
  resource: string;
  left: bigint;
  each: bigint;
  /** What the claims that all replicas share take, by claim. */
  once?: ReadonlyMap<string, bigint>;
}

export interface QuotaCap {
  replicas: number;
  reason: string;
  /** For pod sets that share the quota to add up. */
  charge?: QuotaCharge;
}

/** How many times `each` the key admits. `takes` introduces that amount in the reason. */
export function admittedBy(
  { title, resource, left, each, once }: QuotaCharge,
  takes: string,
): { count: number; reason: string } {
  const has = `${title} has ${formatAmount(resource, left)} left`;
  const shared = [...(once?.values() ?? [])].reduce((sum, amount) => sum + amount, 0n);
  if (shared > left) return { count: 0, reason: `${has}, and the shared claims take ${shared}` };
  return {
    count: each > 0n ? Number((left - shared) / each) : Infinity,
    reason: `${has}, and ${takes} ${formatAmount(resource, each)}`,
  };
}
