import type { NodeMask, NodeSet } from '../node-set.js';
import { positionIn } from '../sparse-amounts.js';
import { isEmptyTerm } from './merged-affinity.js';
import type { NodeSelectorTerm } from './pod-template.js';

/** The nodes that match any of the terms. */
export function matchingTerms(nodes: NodeSet, terms: readonly NodeSelectorTerm[]): NodeMask {
  let any: NodeMask | undefined;
  for (const term of terms) {
    if (isEmptyTerm(term)) continue;
    const mask = matchingTerm(nodes, term);
    if (any) for (let node = 0; node < mask.length; node++) mask[node]! |= any[node]!;
    any = mask;
  }
  return any ?? new Uint8Array(nodes.size);
}

function matchingTerm(
  nodes: NodeSet,
  { matchExpressions = [], matchFields = [] }: NodeSelectorTerm,
): NodeMask {
  const mask = nodes.matching(matchExpressions);
  for (const { operator, values = [] } of matchFields) {
    const named = values.map((name) => positionIn(nodes.names, name)).filter((node) => mask[node]);
    if (operator === 'In') mask.fill(0);
    for (const node of named) mask[node] = Number(operator === 'In');
  }
  return mask;
}
