// Node selector terms for nodes that are known by name.
import type { NodeSet } from '../cluster/node-set.js';
import { HOSTNAME } from '../kubernetes/node-labels.js';
import type { NodeSelectorTerm } from '../kubernetes/objects.js';
import { nameIs } from '../workload/merged-affinity.js';

/** Undefined unless each node has a hostname of its own. */
function hostnamesOf(slots: readonly number[], nodes: NodeSet): string[] | undefined {
  const { values, codes, distinct } = nodes.label(HOSTNAME);
  return distinct === nodes.size ? slots.map((node) => values[codes[node]!]!) : undefined;
}

/** `matchFields` takes one name to a term, so a list of hostnames is used where each identifies its node. */
export function termsNaming(slots: readonly number[], nodes: NodeSet): NodeSelectorTerm[] {
  const values = slots.length > 1 ? hostnamesOf(slots, nodes) : undefined;
  if (values) return [{ matchExpressions: [{ key: HOSTNAME, operator: 'In', values }] }];
  return slots.map((node) => ({ matchFields: [nameIs(nodes.names[node]!)] }));
}

export function anyNodeBut(slots: readonly number[], nodes: NodeSet): NodeSelectorTerm[] {
  const values = hostnamesOf(slots, nodes);
  if (slots.length === 0) {
    // An empty term matches no node, so "any node" needs a condition that always holds.
    const operators = values ? (['Exists'] as const) : (['Exists', 'DoesNotExist'] as const);
    return operators.map((operator) => ({ matchExpressions: [{ key: HOSTNAME, operator }] }));
  }
  if (values) return [{ matchExpressions: [{ key: HOSTNAME, operator: 'NotIn', values }] }];
  return [{ matchFields: slots.map((node) => ({ ...nameIs(nodes.names[node]!), operator: 'NotIn' })) }];
}
