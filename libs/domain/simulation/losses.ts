import type { NodeSet } from '../cluster/node-set.js';
import type { Requirement } from '../kubernetes/objects.js';
import type { Loss } from './scenario.js';

/** What a request says to take away: the nodes of a selector, or those of each value of a label in turn. */
export type Lose = { nodeSelector: { text: string; requirements: Requirement[] } } | { each: string };

/** None if no node matches. */
export function lossesIn(nodes: NodeSet, lose: Lose): Loss[] {
  if ('nodeSelector' in lose) {
    const { text, requirements } = lose.nodeSelector;
    return nodes.matching(requirements).includes(1) ? [{ lost: text, selector: requirements }] : [];
  }
  const { values, codes } = nodes.label(lose.each);
  const present = new Set(Array.from(nodes.order, (slot) => values[codes[slot]!]));
  return [...present]
    .filter((value) => value !== undefined)
    .sort()
    .map((value) => ({
      lost: `${lose.each}=${value}`,
      selector: [{ key: lose.each, operator: 'In', values: [value] }],
    }));
}
