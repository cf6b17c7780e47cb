import type { ClusterState } from '../../cluster/cluster-state.js';
import { FeasibleNodes, type Scratch } from '../feasible-nodes.js';
import { devices } from './devices.js';
import type { Cycle, Filter, PodSetRequest } from './filter.js';
import { hostPorts, onePerNode } from './host-ports.js';
import { nodeAffinity, nodeScope } from './node-affinity.js';
import { nodeResources } from './node-resources.js';
import { existingAntiAffinity, podAffinity, podAntiAffinity } from './pod-affinity.js';
import { taints } from './taints.js';
import { topologySpread } from './topology-spread.js';

/** A node is counted under the first rule that limits it. `podAffinity` is last, as it picks among what is left. */
const FILTERS: readonly Filter[] = [
  nodeScope,
  nodeAffinity,
  taints,
  nodeResources,
  hostPorts,
  onePerNode,
  existingAntiAffinity,
  topologySpread,
  podAntiAffinity,
  devices,
  podAffinity,
];

/** Runs every filter, on all nodes or on those in `slots`. The result is valid until `scratch` is used again. */
export function runFilters(
  state: ClusterState,
  request: PodSetRequest,
  scratch: Scratch,
  slots: ArrayLike<number> = state.nodes.order,
): Cycle {
  const cycle: Cycle = {
    ...request,
    state,
    feasible: new FeasibleNodes(slots, state.nodes.slotCount, scratch),
    limits: [],
    firstReplicaChose: false,
    notEvaluated: new Set(),
  };
  for (const filter of FILTERS) filter(cycle);
  return cycle;
}
