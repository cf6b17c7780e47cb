import type { NodeScope } from '../fit/filters/filter.js';
import { termsNaming } from '../fit/node-terms.js';
import type { NodeSet } from '../cluster/node-set.js';
import type { Hierarchy } from './hierarchy.js';
import type { NodeGroup } from './node-group.js';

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
