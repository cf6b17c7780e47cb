import type { Allocated } from '../../devices/allocator.js';
import type { DevicePlan } from '../../devices/device-plan.js';
import { DeviceUse } from '../../devices/device-use.js';
import type { NodeDevices } from '../../devices/node-devices.js';
import { areInterchangeable, spansSlices } from '../../devices/order.js';
import { limitBySharedDevices, limitTotal } from './device-limits.js';
import type { Cycle, Filter } from './filter.js';
import { followSharedClaims } from './shared-claims.js';

/** In a larger cluster kube-scheduler looks at a sample of the nodes. */
const ALWAYS_ALL_FILTERED = 100;

/** An error that kube-scheduler runs into on a node, once that has so many replicas. */
export interface DeviceError {
  node: number;
  replicas: number;
  error: string;
}

/** Caps each node at the replicas that its free devices serve. */
export const devices: Filter = (cycle) => {
  const { devices: plan, state, feasible, notEvaluated } = cycle;
  if (!plan) return;
  const use = new DeviceUse(plan, state, feasible.slots);
  const hasOtherLimits = cycle.limits.length > 0 || cycle.podSet.affinity.length > 0;
  capByListedResources(cycle, plan, use);
  const before = feasible.open();
  const errors = [
    ...followSharedClaims(cycle, plan, use),
    ...errorsOutOfReach(cycle, plan, use, before),
    ...capByOwnClaims(cycle, plan, use),
  ];
  limitBySharedDevices(cycle, plan, use);
  if (errors.length > 0) stopAtError(cycle, errors, use, hasOtherLimits);
  if (use.dependsOnOrder) cycle.firstReplicaChose = true;
  if (use.allocator.hasGivenUp) notEvaluated.add('the search for devices stopped at its limit; more may fit');
};

/** Where a node lists an extended resource, even as 0, a device plugin serves it and DRA does not. */
function capByListedResources(
  { state, feasible, notEvaluated }: Cycle,
  plan: DevicePlan,
  use: DeviceUse,
): void {
  for (const { name, amount } of plan.extended) {
    if (!state.nodes.mayOffer(name)) continue;
    const [free, cause] = [state.free(name), feasible.cause(`insufficient ${name}`)];
    for (const node of feasible.open()) {
      const listed = state.nodes.at(node)!.allocatable.get(name);
      if (listed === undefined) continue;
      feasible.cap(
        node,
        Math.max(0, Math.floor((free[node]! - use.assumedAmountOn(node, name)) / amount)),
        cause,
      );
      if (listed === 0n && use.devicesOn(node).groups.length > 0)
        notEvaluated.add(
          `nodes with DRA devices list 0 ${name}: Kubernetes 1.34 gives them no pods, and later versions may`,
        );
    }
  }
}

/** kube-scheduler searches a node for devices even where a shared claim rules it out. */
function errorsOutOfReach(
  { state, feasible }: Cycle,
  plan: DevicePlan,
  use: DeviceUse,
  before: Int32Array,
): DeviceError[] {
  if (plan.shared.length === 0) return [];
  return Array.from(before).flatMap((node) => {
    if (feasible.replicas[node]! > 0) return [];
    const { error } = use.allocator.count(plan.ownClaimsOn(state.nodes.at(node)!), use.devicesOn(node), 1);
    return error ? [{ node, replicas: 0, error }] : [];
  });
}

function capByOwnClaims(cycle: Cycle, plan: DevicePlan, use: DeviceUse): DeviceError[] {
  const { state, feasible } = cycle;
  const cause = feasible.cause(shortageOf(plan));
  const errors: DeviceError[] = [];
  // Thousands of nodes can have the same devices: none, or only those that they share.
  const counted = new Map<NodeDevices, { claims: unknown; most: number; allocated: Allocated }>();
  for (const node of feasible.open()) {
    const [claims, most] = [plan.ownClaimsOn(state.nodes.at(node)!), feasible.replicas[node]!];
    if (claims.length === 0) continue;
    const seen = use.devicesOn(node);
    let known = counted.get(seen);
    if (known?.claims !== claims || (known.most < most && known.allocated.replicas === known.most)) {
      counted.set(seen, (known = { claims, most, allocated: use.allocator.count(claims, seen, most) }));
      if (!cycle.firstReplicaChose && known.allocated.replicas > 0 && spansSlices(plan, seen.groups))
        cycle.firstReplicaChose = !areInterchangeable(plan);
    }
    const { replicas, error } = known.allocated;
    if (error && replicas < most) errors.push({ node, replicas, error });
    feasible.cap(node, replicas, error ? feasible.cause(error) : cause);
  }
  return errors;
}

function shortageOf({ claims, extended }: DevicePlan): string {
  const titles = [
    ...claims.filter(({ sharedAs }) => !sharedAs).map(({ title }) => title),
    ...extended.map(({ name }) => name),
  ];
  return `insufficient devices for ${titles.slice(0, 3).join(', ')}${titles.length > 3 ? ', ...' : ''}`;
}

/** An error on any one node fails the pod's whole scheduling cycle, so no replica is sure to bind after the first. */
function stopAtError(cycle: Cycle, errors: DeviceError[], use: DeviceUse, hasOtherLimits: boolean): void {
  const { node, replicas, error } = errors.reduce((first, each) =>
    each.replicas < first.replicas ? each : first,
  );
  const { groups, invalidPool } = use.devicesOn(node);
  const isCertain =
    (replicas === 0 || cycle.feasible.total() === replicas) &&
    !hasOtherLimits &&
    cycle.state.nodes.size <= ALWAYS_ALL_FILTERED &&
    groups.length + Number(invalidPool !== undefined) <= 1;
  const reason = `kube-scheduler stops at an error on node ${cycle.state.nodes.names[node]}`;
  if (!isCertain) cycle.notEvaluated.add(`${reason}, and more may bind before it gets there: ${error}`);
  limitTotal(cycle, replicas, reason);
}
