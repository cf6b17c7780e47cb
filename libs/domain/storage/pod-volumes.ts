// What a pod set's volumes come to in one cluster.
import type { ObjectList } from '../cluster/object-list.js';
import type { NodeSelectorTerm } from '../kubernetes/objects.js';
import type * as k8s from '../kubernetes/storage-objects.js';
import type { VolumePool } from './free-volumes.js';

/** A cluster's storage objects. What it has not reported is absent. */
export interface ClusterStorage {
  classes?: ObjectList<k8s.StorageClass>;
  volumes?: ObjectList<k8s.PersistentVolume>;
  claims?: ObjectList<k8s.PersistentVolumeClaim>;
  csiNodes?: ObjectList<k8s.CSINode>;
  attachments?: ObjectList<k8s.VolumeAttachment>;
}

/** Where a class can make a new volume. */
export interface Provisioning {
  driver: string;
  /** Absent when any node will do. */
  allowedTopologies?: NodeSelectorTerm[];
  /** The places with room for a volume of the claim's size. Absent when the driver does not publish them. */
  capacities?: { terms: NodeSelectorTerm[] | undefined; bytes?: bigint }[];
}

/** What a claim that has no volume yet may get. */
export interface VolumeSearch {
  /** It gets its volume before the pod has a node. */
  isImmediate: boolean;
  /** The free volumes of its class. */
  pools: readonly VolumePool[];
  /** Volumes that are bound to, or set aside for, a StatefulSet's claims of these names. */
  retained: readonly { claimName: string; volume: k8s.PersistentVolume }[];
  provisioning?: Provisioning;
  selectedNode?: string;
}

/** It has a `volume` or a `search`, or neither where the cluster has not reported enough. */
export interface PodClaim {
  /** Such as `claim data`. */
  title: string;
  namespace: string;
  /** Of a claim that all replicas share. Without it, each replica has its own. */
  name?: string;
  /** With the default class filled in. */
  spec: k8s.ClaimSpec;
  /** In bytes. */
  size: bigint;
  /** Whether it has yet to be created, and so is charged to quota. */
  isNew: boolean;
  /** For a StatefulSet's: how many of its next replicas find their claim there already. */
  leftOver?: number;
  volume?: k8s.PersistentVolume;
  search?: VolumeSearch;
}

export type UnboundClaim = PodClaim & { search: VolumeSearch };

export interface PodVolumes {
  storage: ClusterStorage;
  /** The smallest first, which is the order that the scheduler finds volumes in. */
  claims: PodClaim[];
}

export function isUnbound(claim: PodClaim): claim is UnboundClaim {
  return claim.search !== undefined;
}

export function isShared({ name }: PodClaim): boolean {
  return name !== undefined;
}

export function isForOnePod(claim: PodClaim): boolean {
  return isShared(claim) && (claim.spec.accessModes?.includes('ReadWriteOncePod') ?? false);
}

export function isForOneNode(claim: PodClaim): boolean {
  const modes = claim.volume?.spec?.accessModes ?? claim.spec.accessModes;
  return isShared(claim) && String(modes) === 'ReadWriteOnce';
}

/** Of a shared claim. */
export function claimKey({ namespace, name }: Pick<PodClaim, 'namespace' | 'name'>): string {
  return `${namespace}/${name}`;
}
