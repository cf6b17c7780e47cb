// A ResourceClaim that pods name is allocated once, and they all have to run where its devices are.
import { type DevicePlan, MAX_CONSUMERS } from '../../devices/device-plan.js';
import type { DeviceUse } from '../../devices/device-use.js';
import { nextChoices } from '../counting/domain-limits.js';
import { bestNodes, leastAllocatedScores } from '../least-allocated.js';
import { limitTotal } from './device-limits.js';
import type { DeviceError } from './devices.js';
import type { Cycle } from './filter.js';
import { matchingTerms } from './node-affinity.js';

export function followSharedClaims(cycle: Cycle, plan: DevicePlan, use: DeviceUse): DeviceError[] {
  if (plan.shared.length === 0) return [];
  const { state, feasible, notEvaluated } = cycle;
  const closeOutOfReach = (): void => {
    for (const { key, allocation } of plan.shared) {
      const terms = allocation?.nodeSelector?.nodeSelectorTerms;
      const mask = terms ? matchingTerms(state.nodes, terms) : use.reachOfClaims.get(key);
      if (mask) feasible.closeOutside(mask, `out of reach of the devices of ResourceClaim ${key}`);
    }
  };
  closeOutOfReach();
  const unused = plan.shared.find(({ allocation, consumers }) => allocation && consumers === 0);
  if (unused && feasible.total() === 0)
    notEvaluated.add(`ResourceClaim ${unused.key} has no consumers, so kube-scheduler may allocate it anew`);

  let errors: DeviceError[] = [];
  if (use.pendingClaimsOf(plan).length > 0)
    errors = allocateForFirstReplica(cycle, plan, use, closeOutOfReach);
  const [fullest] = plan.shared
    .map(({ key, consumers }) => ({ key, left: MAX_CONSUMERS - consumers - use.assumedConsumersOf(key) }))
    .sort((a, b) => a.left - b.left);
  limitTotal(cycle, fullest!.left, `ResourceClaim ${fullest!.key} can have only ${MAX_CONSUMERS} consumers`);
  return errors;
}

/** The first replica goes to the least allocated node that has the devices, as kube-scheduler tends to bind it. */
function allocateForFirstReplica(
  cycle: Cycle,
  plan: DevicePlan,
  use: DeviceUse,
  closeOutOfReach: () => void,
): DeviceError[] {
  const { state, feasible, resources, limits, podSet } = cycle;
  const titles = use.pendingClaimsOf(plan).map(({ title }) => title);
  const errors: DeviceError[] = [];
  const choices = nextChoices(feasible, limits).filter((node) => {
    const { replicas, error } = use.allocator.count(use.firstClaimsOn(node, plan), use.devicesOn(node), 1);
    if (error) errors.push({ node, replicas, error });
    if (error) feasible.cap(node, 0, feasible.cause(error));
    return replicas > 0;
  });
  const [first] = bestNodes(choices, leastAllocatedScores(state, resources.requests), 1);
  if (first === undefined) {
    feasible.capAll(0, `insufficient devices for ${titles.slice(0, 3).join(', ')}`);
    return errors;
  }

  if (cycle.leavesClaimsOpen) return errors;

  const hasOnlyShared = plan.claims.every(({ sharedAs }) => sharedAs) && plan.extended.length === 0;
  const isLikeFirst = (node: number): boolean =>
    feasible.replicas[node] === feasible.replicas[first] &&
    use.devicesOn(node).groups.every(({ isShared }) => !isShared);
  const areAlike =
    hasOnlyShared && limits.length + podSet.affinity.length === 0 && choices.every(isLikeFirst);
  use.allocatePending(first, plan);
  closeOutOfReach();
  const haveSameDevices = choices.every((node) => use.devicesOn(node) === use.devicesOn(first));
  const hasOneSource = use.devicesOn(first).groups.length <= 1 || plan.index.sharedGroups === 0;
  if (!areAlike && !(haveSameDevices && hasOneSource)) cycle.firstReplicaChose = true;
  return errors;
}
