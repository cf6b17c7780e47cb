import type { Residents } from './node-columns.js';

/** Pods that carry this label, with a reservation's id as its value, take up that reservation's room. */
export const RESERVATION_LABEL = 'fleetgauge/reservation';

/** How many bound pods carry each reservation's label. */
export function boundByReservation(residents: readonly Residents[]): Map<string, number> {
  const bound = new Map<string, number>();
  for (const { labels, counts, terminating } of residents) {
    const id = labels[RESERVATION_LABEL];
    // A terminating pod's replacement is counted; counting both would let the room go too early.
    if (id === undefined || terminating) continue;
    bound.set(
      id,
      counts.reduce((sum, count) => sum + count, bound.get(id) ?? 0),
    );
  }
  return bound;
}
