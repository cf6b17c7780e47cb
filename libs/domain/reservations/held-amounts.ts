import { addAmounts, type Amounts } from '../kubernetes/pod-requests.js';
import { parseFormatted } from '../kubernetes/quantity.js';
import { getOrCreate } from '../lookup.js';
import { podCountsOf, progressOf, type StoredReservation } from './reservation.js';
import { reservedWorkload } from './reserved-workload.js';

const held = new WeakMap<StoredReservation, Amounts>();
const granted = new WeakMap<StoredReservation, Amounts>();

/** What the pods that a reservation still holds room for request together. */
export function heldBy(reservation: StoredReservation): Amounts {
  return getOrCreate(held, reservation, () => sumOver(reservation, progressOf(reservation).bound));
}

/** What it held before any of its pods was bound. */
export function grantedTo(reservation: StoredReservation): Amounts {
  return getOrCreate(granted, reservation, () => sumOver(reservation, []));
}

function sumOver(reservation: StoredReservation, bound: readonly number[]): Amounts {
  const sum: Amounts = new Map();
  const requests = requestsOf(reservation);
  podCountsOf(reservation).forEach((count, at) =>
    addAmounts(sum, requests[at]!, Math.max(0, count - (bound[at] ?? 0))),
  );
  return sum;
}

/** For each pod set. Stored formats 1 and 2 have only the template. */
function requestsOf(reservation: StoredReservation): Amounts[] {
  const amountsIn = (list: Record<string, string>): Amounts =>
    new Map(Object.entries(list).map(([resource, amount]) => [resource, parseFormatted(amount)]));
  return (
    reservation.atGrant?.requests.map(amountsIn) ??
    reservedWorkload(reservation).podSets.map(({ resources }) => resources.requests)
  );
}
