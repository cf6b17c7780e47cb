import { getOrCreate } from '../../lookup.js';
import { admittedBy, type QuotaCharge } from '../admission/quota-charge.js';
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
        const sum = getOrCreate(sums, `${namespace}/${charge.title}`, () => ({
          ...charge,
          each: 0n,
          paid: 0n,
        }));
        const [inCopy, { paid = 0n }] = [charge.each * BigInt(count), charge];
        sum.each += inCopy;
        sum.paid! += paid < inCopy ? paid : inCopy;
        if (charge.once) sum.once = new Map([...(sum.once ?? []), ...charge.once]);
      }
    }
  }
  for (const sum of sums.values()) {
    const { count, reason } = admittedBy(sum, 'a copy takes');
    caps.push({ copies: count, reason });
  }
  return caps;
}

export function leastOf(caps: readonly GangCap[]): number {
  return caps.reduce((least, { copies }) => Math.min(least, copies), Infinity);
}
