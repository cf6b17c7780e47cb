import { type NodeMask, type NodeSet, verdictsOn } from '../../cluster/node-set.js';
import { positionIn } from '../../cluster/sparse-amounts.js';
import type { Candidates } from '../candidates.js';
import { isEmptyTerm } from '../../workload/merged-affinity.js';
import type { NodeSelectorTerm } from '../../kubernetes/objects.js';

const REASON = "didn't match the pod's node selector or affinity";

/** One term on labels, which is what a nodeSelector comes to, narrows the candidates label by label. */
export function filterNodeAffinity(
  candidates: Candidates,
  nodes: NodeSet,
  terms: readonly NodeSelectorTerm[],
): void {
  const [{ matchExpressions = [], matchFields = [] } = {}] = terms;
  if (terms.length > 1 || matchExpressions.length === 0 || matchFields.length > 0) {
    return candidates.keepOnly(matchingTerms(nodes, terms), REASON);
  }
  for (const requirement of matchExpressions) {
    const { values, codes } = nodes.label(requirement.key);
    candidates.keepByLabel(codes, verdictsOn(requirement, values), REASON);
  }
}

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
