import type { NodeMask, NodeSet } from '../cluster/node-set.js';
import { matchingTerms } from '../fit/filters/node-affinity.js';
import type { DeviceReach } from '../kubernetes/device-objects.js';
import { getOrCreate } from '../lookup.js';
import { type DeviceGroup, type DeviceIndex, keyOfReach } from './device-index.js';

/** The devices that one node can use. */
export interface NodeDevices {
  /** Of the valid pools, each at its highest generation. */
  groups: DeviceGroup[];
  /** A pool that lists a device twice. */
  invalidPool?: string;
  /** A pool with fewer or more slices than it says it has. */
  incompletePool?: string;
}

const known = new WeakMap<DeviceIndex, WeakMap<NodeSet, { version: number; bySlot: NodeDevices[] }>>();

/** By slot. Nodes that see the same groups share their entry. */
export function devicesOfNodes(index: DeviceIndex, nodes: NodeSet): NodeDevices[] {
  const byNodes = getOrCreate(known, index, () => new WeakMap());
  let found = byNodes.get(nodes);
  if (found?.version !== nodes.version)
    byNodes.set(nodes, (found = { version: nodes.version, bySlot: gather(index, nodes) }));
  return found.bySlot;
}

export function nodesInReach(nodes: NodeSet, { nodeName, nodeSelector, allNodes }: DeviceReach): NodeMask {
  if (allNodes) return nodes.matching([]);
  const named = {
    matchFields: [{ key: 'metadata.name', operator: 'In' as const, values: [nodeName ?? ''] }],
  };
  return matchingTerms(nodes, nodeSelector?.nodeSelectorTerms ?? [named]);
}

function gather(index: DeviceIndex, nodes: NodeSet): NodeDevices[] {
  const visible = Array.from({ length: nodes.slotCount }, (): DeviceGroup[] => []);
  const slotsInReach = new Map<string, Int32Array>();
  for (const group of index.groups) {
    const { nodeName } = group.reach;
    const slots = nodeName
      ? [nodes.find(nodeName) ?? []].flat()
      : getOrCreate(slotsInReach, keyOfReach(group.reach), () => {
          const mask = nodesInReach(nodes, group.reach);
          return nodes.order.filter((slot) => mask[slot]);
        });
    for (const slot of slots) visible[slot]!.push(group);
  }
  const alike = new Map<string, NodeDevices>();
  return visible.map((groups) =>
    getOrCreate(alike, groups.map(({ id }) => id).join(), () => currentPools(groups, index)),
  );
}

/** kube-scheduler judges a pool by those of its slices that the node can see. */
export function currentPools(visible: readonly DeviceGroup[], { ids }: DeviceIndex): NodeDevices {
  const generationOf = ({ slice }: DeviceGroup): number => slice.spec.pool.generation ?? 0;
  const pools = new Map<string, DeviceGroup[]>();
  for (const group of visible) {
    const others = pools.get(group.pool);
    if (!others || generationOf(group) > generationOf(others[0]!)) pools.set(group.pool, [group]);
    else if (generationOf(group) === generationOf(others[0]!)) others.push(group);
  }

  const found: NodeDevices = { groups: [] };
  for (const [pool, groups] of pools) {
    const slices = new Set(groups.map(({ slice }) => slice));
    if (slices.size !== (groups[0]!.slice.spec.pool.resourceSliceCount ?? 1)) found.incompletePool ??= pool;
    const listed = groups.flatMap(({ devices }) => devices.map((position) => ids[position]));
    if (new Set(listed).size < listed.length) found.invalidPool ??= pool;
    else for (const group of groups) found.groups.push(group);
  }
  return found;
}
