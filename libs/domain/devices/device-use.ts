import type { ClusterState } from '../cluster/cluster-state.js';
import type { NodeMask } from '../cluster/node-set.js';
import type { ReadonlyPodCounts } from '../cluster/pod-counts.js';
import type { PodInfo } from '../cluster/pod-info.js';
import { compareText } from '../ordering.js';
import { Allocator } from './allocator.js';
import type { Claim, DevicePlan } from './device-plan.js';
import { devicesOfNodes, type NodeDevices, nodesInReach } from './node-devices.js';
import { areInterchangeable } from './order.js';

/**
 * Which devices are taken in one state: those of the cluster's claims, and those that its assumed pods would be given.
 * It is worked out anew for each run of the filters, so a fork has no devices to keep track of.
 */
export class DeviceUse {
  readonly allocator: Allocator;
  /** By `namespace/name`, where the shared claims that were allocated here can be used. */
  readonly reachOfClaims = new Map<string, NodeMask>();
  /** Whether assumed pods could have taken other devices, and left other room. */
  dependsOnOrder = false;
  /** The assumed pods that found their node's devices taken. */
  readonly displaced: { pod: PodInfo; node: number; count: number }[] = [];
  private readonly assumed: { pod: PodInfo; plan: DevicePlan; counts: ReadonlyPodCounts }[];
  private readonly bySlot: NodeDevices[];

  /** Assumed pods that have no bearing on the nodes in `slots` are passed over. */
  constructor(
    private readonly plan: DevicePlan,
    private readonly state: ClusterState,
    slots: Int32Array,
  ) {
    const { index, isAllocated } = plan;
    this.allocator = new Allocator(index, isAllocated.slice());
    this.bySlot = devicesOfNodes(index, state.nodes);
    // The choosiest first, as the pods could then all be given their devices. The key makes every process agree.
    this.assumed = state.pods
      .withDevices()
      .map(({ pod, counts }) => ({ pod, plan: pod.devices!, counts }))
      .sort((a, b) => a.plan.choices - b.plan.choices || compareText(a.plan.key(), b.plan.key()));
    for (const { pod, counts } of this.assumed) this.takeForAssumed(pod, counts, slots);
    for (const { pod, count } of this.displaced) this.takeAnywhere(pod.devices!, count, slots);
    this.dependsOnOrder ||= this.displaced.length > 0;
  }

  /** Without the groups that the plan has no use for. */
  devicesOn(slot: number, plan = this.plan): NodeDevices {
    return plan.narrow(this.bySlot[slot]!);
  }

  assumedConsumersOf(key: string): number {
    let consumers = 0;
    for (const { plan, counts } of this.assumed)
      if (plan.shared.some((claim) => claim.key === key)) for (const [, count] of counts) consumers += count;
    return consumers;
  }

  /** What assumed pods take of an extended resource on a node that lists it. Their requests leave it out. */
  assumedAmountOn(slot: number, resource: string): number {
    let amount = 0;
    for (const { plan, counts } of this.assumed)
      amount += (counts.get(slot) ?? 0) * (plan.extended.find(({ name }) => name === resource)?.amount ?? 0);
    return amount;
  }

  /** The shared claims that neither the cluster nor an assumed pod has allocated. */
  pendingClaimsOf(plan: DevicePlan): Claim[] {
    return plan.claims.filter(({ sharedAs }) => sharedAs && !this.reachOfClaims.has(sharedAs));
  }

  /** What a first replica has allocated: the pending claims with its own, in the pod's order. */
  firstClaimsOn(slot: number, plan: DevicePlan): Claim[] {
    const [pending, own] = [this.pendingClaimsOf(plan), plan.ownClaimsOn(this.state.nodes.at(slot)!)];
    return [
      ...new Set([...plan.claims.filter((claim) => !claim.sharedAs || pending.includes(claim)), ...own]),
    ];
  }

  /** Allocates the pending claims as a first replica on this node would. */
  allocatePending(slot: number, plan: DevicePlan): void {
    const { nodes } = this.state;
    const pending = this.pendingClaimsOf(plan);
    const { groups } = this.devicesOn(slot, plan);
    const { picks, replicas } = this.allocator.count(
      this.firstClaimsOn(slot, plan),
      this.devicesOn(slot, plan),
      1,
    );
    for (const claim of replicas > 0 ? pending : []) {
      const ofClaim = picks.filter((pick) => pick.claim === claim);
      this.allocator.mark(ofClaim, 1);
      const mask = nodes.matching([]);
      for (const { devices, reach } of groups) {
        if (ofClaim.some(({ position }) => devices.includes(position)))
          nodesInReach(nodes, reach).forEach((isInReach, node) => (mask[node]! &= isInReach));
      }
      this.reachOfClaims.set(claim.sharedAs!, mask);
    }
  }

  private takeForAssumed(pod: PodInfo, counts: ReadonlyPodCounts, slots: Int32Array): void {
    const plan = pod.devices!;
    const { nodes } = this.state;
    const isLocal = plan.index.sharedGroups === 0 && plan.shared.length === 0;
    const occupied =
      isLocal && slots.length < counts.size / 8
        ? [...slots].filter((slot) => counts.get(slot))
        : Array.from(counts, ([slot]) => slot).filter((slot) => nodes.at(slot));
    if (!isLocal) occupied.sort((a, b) => compareText(nodes.names[a]!, nodes.names[b]!));

    for (const slot of occupied) {
      if (plan.shared.length > 0 && this.pendingClaimsOf(plan).length > 0) this.allocatePending(slot, plan);
      const count = counts.get(slot)! - this.take(plan, slot, counts.get(slot)!);
      if (count > 0) this.displaced.push({ pod, node: slot, count });
    }
    if (plan.key() !== this.plan.key() && !areInterchangeable(this.plan, plan))
      this.dependsOnOrder ||= !isLocal || slots.some((slot) => counts.get(slot));
  }

  /** Assumed pods can lose their devices to each other in this order. They still cost, so that none is promised twice. */
  private takeAnywhere(plan: DevicePlan, count: number, slots: Int32Array): void {
    let left = count;
    for (let at = 0; at < slots.length && left > 0; at++) {
      if (plan.ownClaimsOn(this.state.nodes.at(slots[at]!)!).length > 0)
        left -= this.take(plan, slots[at]!, left);
    }
  }

  private take(plan: DevicePlan, slot: number, count: number): number {
    return this.allocator.take(
      plan.ownClaimsOn(this.state.nodes.at(slot)!),
      this.devicesOn(slot, plan),
      count,
    ).replicas;
  }
}
