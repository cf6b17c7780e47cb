// Real pods can take the devices, free volumes and attach slots that assumed pods count on.
import type { ClusterState } from '../cluster/cluster-state.js';
import type { PodInfo } from '../cluster/pod-info.js';
import { DeviceUse } from '../devices/device-use.js';
import { getOrCreate } from '../lookup.js';
import { Attachments, attachNeedOf, driverOf, driverOn } from '../storage/attachments.js';
import { VolumeBinder } from '../storage/volume-binder.js';

type Shortfall = Iterable<{ pod: PodInfo; node: number; count: number }>;

/** Takes the assumed pods, given oldest first, off the nodes that no longer serve their claims. Gives how many of each. */
export function evictForLostClaims(state: ClusterState, pods: readonly PodInfo[]): Map<PodInfo, number> {
  const evicted = new Map<PodInfo, number>();
  for (const shortfallIn of [withoutDevices, withoutVolumes, pastAttachLimits]) {
    for (const { pod, node, count } of shortfallIn(state, pods)) {
      state.removePod(pod, node, count);
      evicted.set(pod, (evicted.get(pod) ?? 0) + count);
    }
  }
  return evicted;
}

function withoutDevices(state: ClusterState, pods: readonly PodInfo[]): Shortfall {
  const plan = pods.find(({ devices }) => devices)?.devices;
  return plan ? new DeviceUse(plan, state, state.nodes.order).displaced : [];
}

function withoutVolumes(state: ClusterState, pods: readonly PodInfo[]): Shortfall {
  return new VolumeBinder(
    state,
    pods.flatMap(({ volumes }) => volumes?.claims ?? []),
  ).displaced;
}

/** The newest give way. Only a pod's own volumes are sure to go with it. */
function* pastAttachLimits(state: ClusterState, pods: readonly PodInfo[]): Shortfall {
  const users = pods.filter(({ volumes }) => volumes?.storage.csiNodes).reverse();
  const drivers = new Set(
    users.flatMap(({ volumes }) => volumes!.claims.flatMap((claim) => driverOf(claim) ?? [])),
  );
  for (const driver of drivers) {
    const { storage } = users[0]!.volumes!;
    const attachments = new Attachments(state, storage, driver, state.nodes.order);
    const excess = new Map<number, number>();
    const excessOn = (node: number): number =>
      attachments.usedOn(node) -
      (driverOn(storage, state.nodes.at(node)!, driver)?.allocatable?.count ?? Infinity);
    for (const pod of users) {
      const { own } = attachNeedOf(pod.volumes!.claims, driver);
      for (const [node, assumed] of own > 0 ? [...(state.pods.countsOf(pod) ?? [])] : []) {
        const over = getOrCreate(excess, node, () => excessOn(node));
        if (over <= 0) continue;
        const count = Math.min(assumed, Math.ceil(over / own));
        excess.set(node, over - count * own);
        yield { pod, node, count };
      }
    }
  }
}
