import { ceilingOf, type DomainLimit } from './domain-limits.js';

/** Ways to divide the replicas among the nodes. Trying them all takes about as long as a fit on a small cluster. */
const MAX_STATES = 512;

/** Whether every order of binding ends at `total`. False if there are too many to try. */
export function alwaysEndsAt(
  total: number,
  replicas: Float64Array,
  limits: readonly DomainLimit[],
  open: Int32Array,
): boolean {
  if (total === 0) return true;
  // A state is a number with a digit for each node.
  const placeValues = [1];
  for (const node of open) {
    const states = placeValues.at(-1)! * (Math.min(replicas[node]!, total + 1) + 1);
    if (states > MAX_STATES) return false;
    placeValues.push(states);
  }
  const live = limits.map((limit) => ({ ...limit, counts: limit.counts.slice() }));
  const [seen, placed] = [new Uint8Array(placeValues.at(-1)!), new Float64Array(open.length)];
  const bind = (at: number, count: number): void => {
    placed[at]! += count;
    for (const { codes, counts } of live) if (codes[open[at]!]! >= 0) counts[codes[open[at]!]!]! += count;
  };

  const endsThere = (state: number, bound: number): boolean => {
    if (bound > total) return false;
    if (seen[state]) return true;
    seen[state] = 1;
    const ceilings = live.map((limit) => ceilingOf(limit));
    let isEnd = true;
    for (let at = 0; at < open.length; at++) {
      const node = open[at]!;
      const isFull = ({ codes, counts }: DomainLimit, index: number): boolean =>
        codes[node]! >= 0 && counts[codes[node]!]! >= ceilings[index]!;
      if (placed[at]! >= replicas[node]! || live.some(isFull)) continue;
      isEnd = false;
      bind(at, 1);
      if (!endsThere(state + placeValues[at]!, bound + 1)) return false;
      bind(at, -1);
    }
    return !isEnd || bound === total;
  };
  return endsThere(0, 0);
}
