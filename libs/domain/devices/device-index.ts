import type { ObjectList } from '../cluster/object-list.js';
import type { DeviceReach, ResourceClaim, ResourceSlice } from '../kubernetes/device-objects.js';
import { getOrCreate, own } from '../lookup.js';
import { attributeKey, type PublishedDevice, select, type Selection } from './cel/selector.js';

/** Of each kind. */
const MAX_CACHED_COLUMNS = 64;

/** Devices of one slice that the same nodes can use. That is the whole slice, unless each device names its own nodes. */
export interface DeviceGroup {
  id: number;
  slice: ResourceSlice;
  /** `driver/pool`. */
  pool: string;
  reach: DeviceReach;
  /** Whether it is for more than one named node. */
  isShared: boolean;
  /** Positions in the index. */
  devices: number[];
}

const indexes = new WeakMap<ObjectList<ResourceSlice>, DeviceIndex>();

/** One version of a cluster's ResourceSlices. Each published device has a position, which indexes arrays of facts. */
export class DeviceIndex {
  readonly devices: PublishedDevice[] = [];
  readonly groups: DeviceGroup[] = [];
  /** By position. Slices can list the same device, in two generations say, and it then has its first position as id. */
  readonly ids: number[] = [];
  readonly sharedGroups: number;
  private readonly idsByPool = new Map<string, Map<string, number>>();
  private readonly selections = new Map<string, Selection>();
  private readonly attributeColumns = new Map<string, Int32Array>();
  private allocations?: { claims?: ObjectList<ResourceClaim>; version?: number; isAllocated: Uint8Array };

  private constructor(
    slices: readonly ResourceSlice[],
    private readonly version: number,
  ) {
    for (const slice of slices) this.add(slice);
    this.sharedGroups = this.groups.filter(({ isShared }) => isShared).length;
  }

  static of(slices: ObjectList<ResourceSlice>): DeviceIndex {
    let index = indexes.get(slices);
    if (index?.version !== slices.version)
      indexes.set(slices, (index = new DeviceIndex(slices.items, slices.version)));
    return index;
  }

  selection(expression: string): Selection {
    return cached(this.selections, expression, () => select(expression, this.devices));
  }

  /** By position: equal codes for equal values of the attribute, and -1 for a device without it. */
  attributeCodes(qualifiedName: string): Int32Array {
    return cached(this.attributeColumns, qualifiedName, () => {
      const [domain, id = ''] = qualifiedName.split('/');
      const codes = new Map<string, number>();
      return Int32Array.from(this.devices, ({ driver, device: { attributes } }) => {
        const value = own(attributes, qualifiedName) ?? (driver === domain ? own(attributes, id) : undefined);
        const key = value && attributeKey(value);
        return key === undefined ? -1 : getOrCreate(codes, key, () => codes.size);
      });
    });
  }

  /** By id: 1 for the devices that claims hold. The array is shared: do not write to it. */
  allocatedBy(claims: ObjectList<ResourceClaim> | undefined): Uint8Array {
    const known = this.allocations;
    if (known && known.claims === claims && known.version === claims?.version) return known.isAllocated;
    const isAllocated = new Uint8Array(this.devices.length);
    for (const { status } of claims?.items ?? []) {
      for (const { driver, pool, device, adminAccess } of status?.allocation?.devices?.results ?? []) {
        const id = this.idsByPool.get(`${driver}/${pool}`)?.get(device);
        if (id !== undefined && !adminAccess) isAllocated[id] = 1;
      }
    }
    this.allocations = { claims, version: claims?.version, isAllocated };
    return isAllocated;
  }

  private add(slice: ResourceSlice): void {
    const { driver, devices = [], perDeviceNodeSelection } = slice.spec;
    const pool = `${driver}/${slice.spec.pool.name}`;
    const ids = getOrCreate(this.idsByPool, pool, () => new Map<string, number>());
    const newGroup = (reach: DeviceReach): DeviceGroup => {
      const group = { id: this.groups.length, slice, pool, reach, isShared: !reach.nodeName, devices: [] };
      this.groups.push(group);
      return group;
    };
    let group = perDeviceNodeSelection ? undefined : newGroup(slice.spec);
    for (const device of devices) {
      const position = this.devices.push({ driver, device }) - 1;
      this.ids.push(getOrCreate(ids, device.name, () => position));
      if (!group || (perDeviceNodeSelection && keyOfReach(group.reach) !== keyOfReach(device)))
        group = newGroup(device);
      group.devices.push(position);
    }
  }
}

export function keyOfReach({ nodeName, nodeSelector, allNodes }: DeviceReach): string {
  return JSON.stringify([nodeName, nodeSelector, allNodes]);
}

function cached<Value>(cache: Map<string, Value>, key: string, create: () => Value): Value {
  if (cache.size >= MAX_CACHED_COLUMNS && !cache.has(key)) cache.delete(cache.keys().next().value!);
  return getOrCreate(cache, key, create);
}
