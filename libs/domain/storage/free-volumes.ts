// The PersistentVolumes that no claim has, and which of them suit a claim.
import type { ObjectList } from '../cluster/object-list.js';
import { matchesLabels, requirementsOf } from '../kubernetes/label-selector.js';
import type { NodeSelectorTerm, ResourceList } from '../kubernetes/objects.js';
import { parseAmount } from '../kubernetes/quantity.js';
import type { ClaimSpec, PersistentVolume } from '../kubernetes/storage-objects.js';
import { getOrCreate } from '../lookup.js';
import { compareText, sortedBy } from '../ordering.js';
import { perVersion } from './per-version.js';
import { affinityOf } from './volume-nodes.js';

export interface FreeVolume {
  volume: PersistentVolume;
  size: bigint;
}

/** Free volumes that the same nodes can reach. */
export interface VolumePool {
  terms: NodeSelectorTerm[] | undefined;
  /** The smallest first. */
  volumes: FreeVolume[];
}

export interface VolumeIndex {
  poolsByClass: Map<string, VolumePool[]>;
  /** The volumes whose `claimRef` sets them aside for a claim, by its `namespace/name`. */
  setAside: Map<string, PersistentVolume>;
}

export function bytesOf({ storage = '0' }: ResourceList = {}): bigint {
  return parseAmount('storage', storage);
}

export function bySize(a: { size: bigint }, b: { size: bigint }): number {
  return a.size < b.size ? -1 : Number(a.size > b.size);
}

export function smallestFirst(a: FreeVolume, b: FreeVolume): number {
  return bySize(a, b) || compareText(a.volume.metadata.name, b.volume.metadata.name);
}

export function poolsOf(volumes: readonly PersistentVolume[]): VolumePool[] {
  const pools = new Map<string, VolumePool>();
  for (const volume of volumes) {
    const terms = affinityOf(volume);
    const pool = getOrCreate(pools, JSON.stringify(terms ?? null), (): VolumePool => ({
      terms,
      volumes: [],
    }));
    pool.volumes.push({ volume, size: bytesOf(volume.spec?.capacity) });
  }
  for (const pool of pools.values()) pool.volumes.sort(smallestFirst);
  return [...pools.values()];
}

/** A volume without a phase is one that was written by hand, and is about to become Available. */
export function isAvailable({ metadata, status }: PersistentVolume): boolean {
  return (status?.phase ?? 'Available') === 'Available' && !metadata.deletionTimestamp;
}

export function indexVolumes(volumes: readonly PersistentVolume[]): VolumeIndex {
  const byClass = new Map<string, PersistentVolume[]>();
  const setAside = new Map<string, PersistentVolume>();
  for (const volume of sortedBy(volumes.filter(isAvailable), ({ metadata }) => metadata.name)) {
    const { claimRef, storageClassName = '' } = volume.spec ?? {};
    if (claimRef) setAside.set(`${claimRef.namespace}/${claimRef.name}`, volume);
    else getOrCreate(byClass, storageClassName, (): PersistentVolume[] => []).push(volume);
  }
  return { poolsByClass: new Map(Array.from(byClass, ([name, free]) => [name, poolsOf(free)])), setAside };
}

export const volumeIndexOf = perVersion((list: ObjectList<PersistentVolume>) =>
  indexVolumes(list.unsorted()),
);

/** All that is asked of a volume that was set aside for the claim. Its size is not looked at. */
export function hasSameMode(claim: ClaimSpec, { spec = {} }: PersistentVolume): boolean {
  return (
    (claim.volumeMode ?? 'Filesystem') === (spec.volumeMode ?? 'Filesystem') &&
    (claim.volumeAttributesClassName ?? '') === (spec.volumeAttributesClassName ?? '')
  );
}

export function hasAccessModes({ accessModes = [] }: ClaimSpec, { spec }: PersistentVolume): boolean {
  return accessModes.every((mode) => spec?.accessModes?.includes(mode));
}

/** Gives the test of whether a free volume of the claim's class suits it. */
export function suiting({ spec, size }: { spec: ClaimSpec; size: bigint }): (free: FreeVolume) => boolean {
  const requirements = requirementsOf(spec.selector ?? {});
  return ({ volume, size: offered }) =>
    offered >= size &&
    hasSameMode(spec, volume) &&
    hasAccessModes(spec, volume) &&
    matchesLabels(requirements, volume.metadata.labels);
}
