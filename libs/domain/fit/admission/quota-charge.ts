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
  /** What the first replicas would take, had their claims not been made already. */
  paid?: bigint;
}

export interface QuotaCap {
  replicas: number;
  reason: string;
  /** For pod sets that share the quota to add up. */
  charge?: QuotaCharge;
}

/** So many reserved pods, of which `pending` exist already, and what a quota key charges each. */
export interface ReservedCharge {
  each: bigint;
  count: number;
  pending?: number;
}

/** What the reserved pods will add to `used`. That has those that exist, unless it is too low for them, and so older. */
export function stillToCharge(used: bigint, reserved: readonly ReservedCharge[]): bigint {
  let [uncredited, sum] = [used, 0n];
  for (const { each, count, pending = 0 } of reserved) {
    const existing = each * BigInt(pending);
    const credit = existing <= uncredited ? existing : 0n;
    uncredited -= credit;
    sum += each * BigInt(count) - credit;
  }
  return sum;
}

/** How many times `each` the key admits. `takes` introduces that amount in the reason. */
export function admittedBy(
  { title, resource, left, each, once, paid = 0n }: QuotaCharge,
  takes: string,
): { count: number; reason: string } {
  const has = `${title} has ${formatAmount(resource, left)} left`;
  const shared = [...(once?.values() ?? [])].reduce((sum, amount) => sum + amount, 0n);
  if (shared > left) return { count: 0, reason: `${has}, and the shared claims take ${shared}` };
  return {
    count: each > 0n ? Number((left - shared + paid) / each) : Infinity,
    reason: `${has}, and ${takes} ${formatAmount(resource, each)}`,
  };
}
