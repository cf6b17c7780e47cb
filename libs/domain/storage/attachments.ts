// How many volumes of a CSI driver count against a node's attach limit.
import type { ClaimUse, ClaimUsers } from '../cluster/claim-users.js';
import type { ClusterState } from '../cluster/cluster-state.js';
import type { NodeInfo } from '../cluster/node-info.js';
import type { ObjectList } from '../cluster/object-list.js';
import { INLINE_DISK } from '../kubernetes/pod-claims.js';
import { driverOfProvisioner } from '../kubernetes/storage-names.js';
import type { CSINodeDriver, PersistentVolume, VolumeAttachment } from '../kubernetes/storage-objects.js';
import { getOrCreate } from '../lookup.js';
import { nominatedUses, usesOn } from './claims-in-use.js';
import { perVersion } from './per-version.js';
import { claimKey, type ClusterStorage, isShared, type PodClaim } from './pod-volumes.js';

/** The volumes of one driver that one pod needs attached. */
export interface AttachNeed {
  /** By id. Pods on one node share their slots. */
  shared: string[];
  own: number;
}

export function driverOn(
  { csiNodes }: ClusterStorage,
  { name: nodeName, copyOf }: NodeInfo,
  driver: string,
): CSINodeDriver | undefined {
  return csiNodes?.get(copyOf ?? nodeName)?.spec?.drivers?.find(({ name }) => name === driver);
}

const idOf = ({ metadata, spec }: PersistentVolume): string => spec?.csi?.volumeHandle ?? metadata.name;

/** Of a claim's volume, or of the one that it is going to get. */
export function driverOf({ volume, search }: PodClaim): string | undefined {
  return search?.provisioning?.driver ?? (volume ?? search?.pools[0]?.volumes[0]?.volume)?.spec?.csi?.driver;
}

export function attachNeedOf(claims: readonly PodClaim[], driver: string): AttachNeed {
  const its = claims.filter((claim) => driverOf(claim) === driver);
  const shared = its.filter(isShared).map((claim) => (claim.volume ? idOf(claim.volume) : claimKey(claim)));
  return { shared: [...new Set(shared)], own: its.length - shared.length };
}

const attachmentsByNode = perVersion((list: ObjectList<VolumeAttachment>) => {
  const byNode = new Map<string | undefined, VolumeAttachment[]>();
  for (const each of list.unsorted())
    getOrCreate(byNode, each.spec?.nodeName, (): VolumeAttachment[] => []).push(each);
  return byNode;
});

/** By slot: the count for the real pods, and the claims that it was made from. */
interface Counted {
  uses: (readonly ClaimUse[] | undefined)[];
  used: number[];
}

const counted = new WeakMap<ClaimUsers, { inputs: unknown[]; byDriver: Map<string, Counted> }>();

function countedFor(users: ClaimUsers, storage: ClusterStorage, driver: string): Counted {
  const { classes, volumes, claims, attachments } = storage;
  const inputs = [classes, volumes, claims, attachments].flatMap((list) => [list, list?.version]);
  let known = counted.get(users);
  if (!known?.inputs.every((input, index) => input === inputs[index]))
    counted.set(users, (known = { inputs, byDriver: new Map() }));
  return getOrCreate(known.byDriver, driver, (): Counted => ({ uses: [], used: [] }));
}

/** One driver's attach slots in a state. */
export class Attachments {
  readonly nominated: ReadonlyMap<number, readonly ClaimUse[]>;
  private readonly counted: Counted;
  private readonly assumed = new Map<number, [need: AttachNeed, pods: number][]>();

  /** Only the nodes in `slots` may be asked about. */
  constructor(
    private readonly state: ClusterState,
    private readonly storage: ClusterStorage,
    private readonly driver: string,
    slots: Int32Array,
  ) {
    this.counted = countedFor(state.pods.claims, storage, driver);
    this.nominated = nominatedUses(state);
    for (const { pod, counts } of state.pods.withVolumes()) {
      const need = attachNeedOf(pod.volumes!.claims, driver);
      for (const node of slots.length < counts.size ? slots : counts.keys()) {
        const count = counts.get(node);
        if (count) getOrCreate(this.assumed, node, (): [AttachNeed, number][] => []).push([need, count]);
      }
    }
  }

  /** How many slots are in use. It is quick for a node whose claims have not changed since it was last asked about. */
  usedOn(node: number): number {
    const assumed = this.assumed.get(node);
    if (this.nominated.has(node) || assumed?.some(([{ shared }]) => shared.length > 0))
      return this.volumesOn(node).used;
    const own = assumed?.reduce((sum, [need, pods]) => sum + need.own * pods, 0) ?? 0;
    const uses = usesOn(this.state.pods, node);
    const { counted } = this;
    // A node that a fork has added may share its slot with another fork's.
    if (counted.uses[node] !== uses || uses.length === 0) {
      counted.uses[node] = uses;
      counted.used[node] =
        uses.length === 0 && !this.storage.attachments ? 0 : this.volumesOn(node).used - own;
    }
    return counted.used[node]! + own;
  }

  /** The ids of the volumes that pods use, and of those that only a VolumeAttachment holds. */
  volumesOn(node: number): { inPods: Set<string>; lingering: Set<string>; used: number } {
    const { state, storage, driver } = this;
    const inPods = new Set<string>();
    let unnamed = 0;
    for (const { pod, claims } of [...usesOn(state.pods, node), ...(this.nominated.get(node) ?? [])]) {
      for (const names of claims)
        for (const name of names) {
          if (name === INLINE_DISK + driver) unnamed++;
          const id = this.idOfClaim(claimKey({ namespace: pod.namespace, name }));
          if (id) inPods.add(id);
        }
    }
    for (const [{ shared, own }, pods] of this.assumed.get(node) ?? []) {
      for (const id of shared) inPods.add(id);
      unnamed += own * pods;
    }
    const lingering = new Set<string>();
    const attached =
      storage.attachments && attachmentsByNode(storage.attachments).get(state.nodes.names[node]);
    for (const { spec } of attached ?? []) {
      const volume = storage.volumes?.get(spec?.source?.persistentVolumeName ?? '');
      if (spec?.attacher === driver && volume?.spec?.csi?.volumeHandle && !inPods.has(idOf(volume)))
        lingering.add(idOf(volume));
    }
    return { inPods, lingering, used: inPods.size + lingering.size + unnamed };
  }

  /** Undefined unless the claim counts against this driver. One without a volume counts for its class's provisioner. */
  private idOfClaim(key: string): string | undefined {
    const { claims, volumes, classes } = this.storage;
    const { volumeName = '', storageClassName = '' } = claims?.get(key)?.spec ?? {};
    const volume = volumes?.get(volumeName);
    if (volume) return volume.spec?.csi?.driver === this.driver ? idOf(volume) : undefined;
    const provisioner = classes?.get(storageClassName)?.provisioner;
    return provisioner && driverOfProvisioner(provisioner) === this.driver ? key : undefined;
  }
}
