// Which of a gang's pod sets bear on each other through more than the resources that they take.
import type { PodSet } from '../../workload/pod-set.js';
import type { TermSelector } from '../../workload/pod-terms.js';
import { type Admitted, hasNewSharedClaim } from '../admission/admitted.js';
import { sharesHostPort } from '../filters/host-ports.js';

export function selects(rules: readonly { selector: TermSelector }[], podSet: PodSet): boolean {
  return rules.some(({ selector }) => selector.selects(podSet));
}

/** Whether pods of `other` can change where `one` may go, resources apart. */
function dependsOn(one: Admitted, other: Admitted): boolean {
  const { affinity, antiAffinity, spread } = one.podSet;
  return (
    [affinity, antiAffinity, spread].some((rules) => selects(rules, other.podSet)) ||
    sharesHostPort(one.podSet, other.podSet) ||
    Boolean(one.volumes && other.volumes) ||
    Boolean(one.devices && other.devices)
  );
}

/** Whether the filters have to see the gang's placed pods to place this pod set, or its pods to place another. */
export function isCoupled(one: Admitted, all: readonly Admitted[]): boolean {
  return (
    selects(one.podSet.affinity, one.podSet) ||
    hasNewSharedClaim(one) ||
    all.some((other) => other !== one && (dependsOn(one, other) || dependsOn(other, one)))
  );
}

/** The pod set without the rules that the gang's own pods may come to satisfy. It fits wherever the real one could. */
export function relaxed(podSet: PodSet, all: readonly PodSet[]): PodSet {
  const seeksGang = all.some((other) => selects(podSet.affinity, other));
  const spread = podSet.spread.filter(
    (constraint) => !all.some((other) => other !== podSet && selects([constraint], other)),
  );
  return { ...podSet, affinity: seeksGang ? [] : podSet.affinity, spread };
}
