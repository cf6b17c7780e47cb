import { type NodeMask, type NodeSet, verdictsOn } from '../../cluster/node-set.js';
import type { NodeSelectorTerm } from '../../kubernetes/objects.js';
import { isEmptyTerm } from '../../workload/merged-affinity.js';
import type { Filter } from './filter.js';

const REASON = "didn't match the pod's node selector or affinity";

export const nodeScope: Filter = ({ scope, feasible }) => {
  if (scope) feasible.dropOutside(scope.mask, `outside node group ${scope.name}`);
};

export const nodeAffinity: Filter = ({ state: { nodes }, podSet: { nodeTerms }, feasible }) => {
  if (!nodeTerms) return;
  const [{ matchExpressions = [], matchFields = [] } = {}] = nodeTerms;
  if (nodeTerms.length > 1 || matchExpressions.length === 0 || matchFields.length > 0) {
    return feasible.dropOutside(matchingTerms(nodes, nodeTerms), REASON);
  }
  // One term on labels, which is what a nodeSelector comes to, needs no mask.
  for (const requirement of matchExpressions) {
    const { values, codes } = nodes.label(requirement.key);
    feasible.dropByLabel(codes, verdictsOn(requirement, values), REASON);
  }
};

/** The nodes that match any of the terms. */
export function matchingTerms(nodes: NodeSet, terms: readonly NodeSelectorTerm[]): NodeMask {
  let any: NodeMask | undefined;
  for (const term of terms) {
    if (isEmptyTerm(term)) continue;
    const mask = matchingTerm(nodes, term);
    if (any) for (let node = 0; node < mask.length; node++) mask[node]! |= any[node]!;
    any = mask;
  }
  return any ?? new Uint8Array(nodes.slotCount);
}

function matchingTerm(
  nodes: NodeSet,
  { matchExpressions = [], matchFields = [] }: NodeSelectorTerm,
): NodeMask {
  const mask = nodes.matching(matchExpressions);
  for (const { operator, values = [] } of matchFields) {
    const named = values.flatMap((name) => nodes.find(name) ?? []).filter((node) => mask[node]);
    if (operator === 'In') mask.fill(0);
    for (const node of named) mask[node] = Number(operator === 'In');
  }
  return mask;
}
