import { addAmounts, type Amounts } from '../kubernetes/pod-requests.js';
import { parseFormatted } from '../kubernetes/quantity.js';
import { getOrCreate } from '../lookup.js';
import { podCountsOf, progressOf, type StoredReservation } from './reservation.js';
import { reservedWorkload } from './reserved-workload.js';

const known = new WeakMap<StoredReservation, Amounts>();

/** What the pods that a reservation still holds room for request together. */
export function heldBy(reservation: StoredReservation): Amounts {
  return getOrCreate(known, reservation, () => {
    const held: Amounts = new Map();
    const [requests, { bound }] = [requestsOf(reservation), progressOf(reservation)];
    podCountsOf(reservation).forEach((count, at) =>
      addAmounts(held, requests[at]!, Math.max(0, count - bound[at]!)),
    );
    return held;
  });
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
