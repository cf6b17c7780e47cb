import { formatAmount } from '../../kubernetes/quantity.js';
import { getOrCreate } from '../../lookup.js';
import type { QuotaCharge } from '../admission/quota.js';
import { capsOn, type Prepared } from '../prepare.js';

export interface GangCap {
  copies: number;
  reason: string;
}

/** What limits the copies whatever the nodes hold: each pod set's refusals, and the quotas that they share. */
export function gangCaps(prepared: Prepared): GangCap[] {
  const caps: GangCap[] = [];
  const sums = new Map<string, QuotaCharge>();
  for (const each of prepared.podSets) {
    const { name, count, namespace } = each.admitted.podSet;
    for (const { replicas, reason, charge } of capsOn(each, prepared)) {
      if (!charge) caps.push({ copies: Math.floor(replicas / count), reason: `pod set ${name}: ${reason}` });
      else {
        const sum = getOrCreate(sums, `${namespace}/${charge.title}`, () => ({ ...charge, each: 0n }));
        sum.each += charge.each * BigInt(count);
      }
    }
  }
  for (const { title, resource, left, each } of sums.values()) {
    const figures = `${formatAmount(resource, left)} left, and a copy takes ${formatAmount(resource, each)}`;
    caps.push({ copies: Number(left / each), reason: `${title} has ${figures}` });
  }
  return caps;
}

export function leastOf(caps: readonly GangCap[]): number {
  return caps.reduce((least, { copies }) => Math.min(least, copies), Infinity);
}
