import type { NodeInfo } from '../cluster/node-info.js';
import type { Allocation } from '../kubernetes/device-objects.js';
import { getOrCreate } from '../lookup.js';
import { MATCH, NO_MATCH } from './cel/selector.js';
import type { DeviceGroup, DeviceIndex } from './device-index.js';
import type { NodeDevices } from './node-devices.js';

export const MAX_DEVICES_PER_CLAIM = 32;
export const MAX_CONSUMERS = 256;

/** A `matchAttribute`: the devices of the requests that it applies to all have the same code. */
export interface Constraint {
  codes: Int32Array;
}

/** One way to meet a request. */
export interface Alternative {
  /** Such as `claim gpus, request big`. */
  title: string;
  /** By position in the index. */
  verdicts: Uint8Array;
  /** Set if a verdict is FAILS. */
  error?: string;
  /** Whether a selector could not be evaluated, and counts as matching. */
  isGuess?: boolean;
  count: number | 'All';
  adminAccess: boolean;
  constraints: Constraint[];
}

/** A claim that has to be allocated. Each request is a list of alternatives, the preferred first. */
export interface Claim {
  title: string;
  requests: Alternative[][];
  /** `namespace/name`, if it is allocated once for all pods that name it. */
  sharedAs?: string;
}

/** A ResourceClaim that pods name. */
export interface SharedClaim {
  /** `namespace/name`. */
  key: string;
  consumers: number;
  allocation?: Allocation;
}

/** A resource such as `nvidia.com/gpu`, which stands for devices on the nodes that do not list it. */
export interface ExtendedResource {
  name: string;
  amount: number;
  requests: Alternative[][];
}

/** What one pod needs of a cluster's devices. It holds for one version of the cluster's sections. */
export class DevicePlan {
  readonly requests: Alternative[][];
  /** The different `verdicts` of its requests. */
  readonly columns: Uint8Array[];
  private readonly claimsByListed = new Map<string, Claim[]>();
  private readonly ownClaims: Claim[];
  private readonly narrowed = new WeakMap<NodeDevices, NodeDevices>();
  private readonly narrowedToShared = new Map<string, NodeDevices>();
  private fewestSelected?: number;

  constructor(
    readonly index: DeviceIndex,
    /** By id. */
    readonly isAllocated: Uint8Array,
    /** In the pod's order. */
    readonly claims: Claim[],
    readonly shared: SharedClaim[],
    readonly extended: ExtendedResource[],
    /** Equal for pods that schedule alike. */
    readonly key: () => string,
  ) {
    this.ownClaims = claims.filter(({ sharedAs }) => !sharedAs);
    this.requests = [...claims, ...extended].flatMap(({ requests }) => requests);
    this.columns = [...new Set(this.requests.flat().map(({ verdicts }) => verdicts))];
  }

  /** The claims that each replica has to itself. kube-scheduler makes one more for the extended resources. */
  ownClaimsOn(node: NodeInfo): Claim[] {
    if (this.extended.length === 0) return this.ownClaims;
    const unlisted = this.extended.filter(({ name }) => !node.allocatable.has(name));
    if (unlisted.length === 0) return this.ownClaims;
    const title = unlisted.length === 1 ? unlisted[0]!.name : unlisted.map(({ name }) => name).join(' and ');
    return getOrCreate(this.claimsByListed, title, () => [
      ...this.ownClaims,
      { title, requests: unlisted.flatMap(({ requests }) => requests) },
    ]);
  }

  /** How many devices its choosiest request selects. */
  get choices(): number {
    const countOf = (verdicts: Uint8Array): number =>
      verdicts.reduce((sum, each) => sum + Number(each === MATCH), 0);
    return (this.fewestSelected ??= Math.min(this.index.devices.length, ...this.columns.map(countOf)));
  }

  /** Leaves out the groups with no device that a request could take or fail on. Equal results are the same object. */
  narrow(seen: NodeDevices): NodeDevices {
    return getOrCreate(this.narrowed, seen, () => {
      const groups = seen.groups.filter((group) => this.columns.some((verdicts) => isIn(group, verdicts)));
      if (groups.some(({ isShared }) => !isShared)) return { ...seen, groups };
      const key = `${groups.map(({ id }) => id).join()} ${seen.invalidPool} ${seen.incompletePool}`;
      return getOrCreate(this.narrowedToShared, key, () => ({ ...seen, groups }));
    });
  }
}

export function isIn({ devices }: DeviceGroup, verdicts: Uint8Array): boolean {
  return devices.some((position) => verdicts[position] !== NO_MATCH);
}
