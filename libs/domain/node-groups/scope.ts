import type { NodeScope } from '../fit/filters/filter.js';
import { nameIs } from '../workload/merged-affinity.js';
import type { NodeSelectorTerm } from '../kubernetes/objects.js';
import type { NodeSet } from '../cluster/node-set.js';
import type { Hierarchy } from './hierarchy.js';
import type { NodeGroup } from './node-group.js';

const HOSTNAME = 'kubernetes.io/hostname';

/** The group as the scope of a fit. Label selectors stay selectors; names and patterns become the nodes they found. */
export function scopeOf(hierarchy: Hierarchy, group: NodeGroup, nodes: NodeSet): NodeScope {
  const inside = hierarchy.flatten(group);
  const mask = new Uint8Array(nodes.slotCount);
  for (const each of inside) for (const node of each.nodesIn(nodes).all) mask[node] = 1;

  const selectors = inside.flatMap(({ members }) => members.selectors);
  if (selectors.some((requirements) => requirements.length === 0)) return { name: group.name, mask };
  const named = new Set(inside.flatMap((each) => each.nodesIn(nodes).named));
  const terms = [
    ...selectors.map((matchExpressions) => ({ matchExpressions })),
    ...termsNaming([...named], nodes),
  ];
  return { name: group.name, mask, terms };
}

/** `matchFields` takes one name to a term, so a list of hostnames is used where each identifies its node. */
export function termsNaming(named: number[], nodes: NodeSet): NodeSelectorTerm[] {
  const { values, codes, distinct } = nodes.label(HOSTNAME);
  if (named.length > 1 && distinct === nodes.size) {
    return [
      {
        matchExpressions: [
          { key: HOSTNAME, operator: 'In', values: named.map((node) => values[codes[node]!]!) },
        ],
      },
    ];
  }
  return named.map((node) => ({ matchFields: [nameIs(nodes.names[node]!)] }));
}
