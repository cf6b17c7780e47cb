import type { ClusterState } from '../../cluster/cluster-state.js';
import { FeasibleNodes, type Scratch } from '../feasible-nodes.js';
import { attachLimits } from './attach-limits.js';
import { devices } from './devices.js';
import type { Cycle, Filter, PodSetRequest } from './filter.js';
import { hostPorts, onePerNode } from './host-ports.js';
import { nodeAffinity, nodeScope } from './node-affinity.js';
import { nodeResources } from './node-resources.js';
import { nominatedPods, nominatedSpread } from './nominated-pods.js';
import { existingAntiAffinity, podAffinity, podAntiAffinity } from './pod-affinity.js';
import { taints } from './taints.js';
import { spreadLabels, topologySpread } from './topology-spread.js';
import { firstConsumer, volumeBinding } from './volume-binding.js';

/** A node is counted under the first rule that limits it. The last two pick among what is left. */
const FILTERS: readonly Filter[] = [
  nodeScope,
  nodeAffinity,
  taints,
  nodeResources,
  hostPorts,
  onePerNode,
  nominatedPods,
  volumeBinding,
  attachLimits,
  existingAntiAffinity,
  spreadLabels,
  nominatedSpread,
  topologySpread,
  podAntiAffinity,
  devices,
  podAffinity,
  firstConsumer,
];

const BETWEEN_PODS = [existingAntiAffinity, nominatedSpread, topologySpread, podAntiAffinity, podAffinity];

/** For a caller that follows the rules between pods by itself. */
export const NODE_FILTERS = FILTERS.filter((filter) => !BETWEEN_PODS.includes(filter));

/** Runs every filter, on all nodes or on those in `slots`. The result is valid until `scratch` is used again. */
export function runFilters(
  state: ClusterState,
  request: PodSetRequest,
  scratch: Scratch,
  slots: ArrayLike<number> = state.nodes.order,
  filters = FILTERS,
): Cycle {
  const cycle: Cycle = {
    ...request,
    state,
    feasible: new FeasibleNodes(slots, state.nodes.slotCount, scratch),
    limits: [],
    firstReplicaChose: false,
    notEvaluated: new Set(),
  };
  for (const filter of filters) filter(cycle);
  return cycle;
}
