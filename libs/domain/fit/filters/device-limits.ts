// Devices that several nodes can use, such as those on a network, limit those nodes together.
import type { DevicePlan } from '../../devices/device-plan.js';
import type { DeviceUse } from '../../devices/device-use.js';
import type { NodeDevices } from '../../devices/node-devices.js';
import { usesSharedDevicesAlike } from '../../devices/order.js';
import { getOrCreate } from '../../lookup.js';
import type { Cycle } from './filter.js';

const REASON = 'insufficient devices, which it shares with other nodes';

/**
 * Fills the nodes one after another. If it makes no difference which node a shared device goes to, the nodes with the
 * same ones become a domain that holds what they took together. Otherwise each node keeps just what it took.
 */
export function limitBySharedDevices(cycle: Cycle, plan: DevicePlan, use: DeviceUse): void {
  if (plan.index.sharedGroups === 0) return;
  const { state, feasible } = cycle;
  const sharedOf = new Map<NodeDevices, string>();
  const domains = new Map<string, number[]>();
  for (const node of feasible.open()) {
    if (plan.ownClaimsOn(state.nodes.at(node)!).length === 0) continue;
    const seen = use.devicesOn(node);
    const key = getOrCreate(sharedOf, seen, () =>
      seen.groups.flatMap(({ id, isShared }) => (isShared ? id : [])).join(),
    );
    if (key) getOrCreate(domains, key, () => []).push(node);
  }
  const groupIds = [...domains.keys()].flatMap((key) => key.split(','));
  const doOverlap = new Set(groupIds).size < groupIds.length;
  if (!doOverlap && [...domains.values()].every((nodes) => nodes.length === 1)) return;

  const isExact = !doOverlap && usesSharedDevicesAlike(plan);
  const codes = new Int32Array(state.nodes.slotCount).fill(-1);
  const room = [...domains.values()].map((nodes, domain) => {
    let total = 0;
    for (const node of nodes) {
      const claims = plan.ownClaimsOn(state.nodes.at(node)!);
      const { replicas } = use.allocator.take(claims, use.devicesOn(node), feasible.replicas[node]!);
      if (!isExact) feasible.cap(node, replicas, feasible.cause(REASON));
      codes[node] = domain;
      total += replicas;
    }
    return total;
  });
  if (isExact) addLimit(cycle, codes, room, REASON);
  else cycle.firstReplicaChose = true;
}

export function limitTotal(cycle: Cycle, most: number, reason: string): void {
  if (most <= 0) cycle.feasible.capAll(0, reason);
  else addLimit(cycle, new Int32Array(cycle.state.nodes.slotCount), [most], reason);
}

/** A DomainLimit has one ceiling, so a domain with less room starts with that much more in it. */
function addLimit({ limits }: Cycle, codes: Int32Array, room: number[], reason: string): void {
  const bounded = room.map((each) => Math.min(each, 2 ** 40));
  const maxSkew = bounded.reduce((a, b) => Math.max(a, b));
  const counts = Float64Array.from(bounded, (each) => maxSkew - each);
  limits.push({ reason, codes, distinct: room.length, counts, counted: [], maxSkew });
}
