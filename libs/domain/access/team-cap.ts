import type { ResourceList } from '../kubernetes/objects.js';
import { addAmounts, type Amounts } from '../kubernetes/pod-requests.js';
import { formatAmount, parseAmount } from '../kubernetes/quantity.js';
import { grantedTo, heldBy } from '../reservations/held-amounts.js';
import type { StoredReservation } from '../reservations/reservation.js';

/** For each resource in which `added` would take a team past its cap, by how much. Empty if it stays within. */
export function excessesOver(
  cap: ResourceList,
  held: readonly StoredReservation[],
  added: readonly StoredReservation[],
): string[] {
  const [before, more] = [sumOf(held), sumOf(added)];
  return Object.entries(cap).flatMap(([resource, limit]) => {
    const [has, wants] = [before.get(resource) ?? 0n, more.get(resource) ?? 0n];
    if (wants === 0n || has + wants <= parseAmount(resource, limit)) return [];
    const text = (amount: bigint): string => formatAmount(resource, amount);
    return `${resource}: it holds ${text(has)} of ${limit}, and this asks for ${text(wants)}`;
  });
}

/** A reservation with a selector holds room again when its pods end, so it counts in full. */
function sumOf(reservations: readonly StoredReservation[]): Amounts {
  const sum: Amounts = new Map();
  for (const each of reservations) addAmounts(sum, each.selector ? grantedTo(each) : heldBy(each), 1);
  return sum;
}
