import type { ClusterState } from '../cluster/cluster-state.js';
import type { Scratch } from './feasible-nodes.js';
import type { PodSetRequest } from './filters/filter.js';
import { runFilters } from './filters/filters.js';
import { nodeAffinity, nodeScope } from './filters/node-affinity.js';
import { taints } from './filters/taints.js';

const OF_NODES_ALONE = [nodeScope, nodeAffinity, taints];

/** The nodes that the pods' selector and tolerations allow, whatever runs there. In order of name. */
export function allowedNodes(state: ClusterState, request: PodSetRequest, scratch: Scratch): Int32Array {
  return runFilters(state, request, scratch, state.nodes.order, OF_NODES_ALONE).feasible.slots.slice();
}

/** Those of them that would hold one of the pods if they were empty. */
export function suitableNodes(state: ClusterState, request: PodSetRequest, scratch: Scratch): Int32Array {
  let slots = allowedNodes(state, request, scratch);
  for (const [resource, amount] of request.resources.requests) {
    const [{ amounts }, each] = [state.nodes.allocatable(resource), Number(amount)];
    slots = slots.filter((node) => amounts[node]! >= each);
  }
  return slots;
}
