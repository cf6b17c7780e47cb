// The orders in which to place a gang's parts, and how to fill the nodes with each.
import { densely, evenly, type Fill, forAnyOrder } from './fills.js';
import { isPlain } from './members.js';
import { scarcityOf } from './node-ranks.js';
import { isGroup, membersOf, type Part } from './parts.js';

/** The part with the highest goes first. */
type Urgency = (part: Part) => number;

export type Strategy = [urgency: Urgency, fill: Fill];

export interface Order {
  parts: Part[];
  fill: Fill;
}

/** A pod that has few places is large, or choosy. At most 1, unless it has none. */
const largest: Urgency = (part) => 1 / Math.min(...membersOf(part).map(({ total }) => total));
const smallest: Urgency = (part) => -largest(part);
const scarcest: Urgency = (part) => Math.max(...membersOf(part).map(scarcityOf));
const mostRuled: Urgency = (part) => Number(isGroup(part) || !isPlain(part)) + largest(part);

export const STRATEGIES: readonly Strategy[] = [
  [mostRuled, densely],
  [largest, densely],
  [scarcest, densely],
  [largest, evenly],
  [smallest, densely],
];

export const STRATEGIES_FOR_ANY_ORDER = [mostRuled, largest, scarcest, smallest].map((urgency): Strategy => [
  urgency,
  forAnyOrder,
]);

/** What the strategies come to for these parts, without repeats. A part that seeks another goes after it. */
export function ordersOf(parts: readonly Part[], strategies: readonly Strategy[]): Order[] {
  const follows = (part: Part): number => Number(membersOf(part).some((member) => member.follows));
  const orders: Order[] = [];
  for (const [urgency, fill] of strategies) {
    const sorted = parts.toSorted((a, b) => follows(a) - follows(b) || urgency(b) - urgency(a));
    const isKnown = (order: Order): boolean =>
      order.fill === fill && order.parts.every((part, at) => part === sorted[at]);
    if (!orders.some(isKnown)) orders.push({ parts: sorted, fill });
  }
  return orders;
}
