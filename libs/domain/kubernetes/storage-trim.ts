// Nearly all volumes and claims are bound, and then what they were matched by is of no further use.
import { hashText } from '../replica/fingerprint.js';
import { onlyKeys, PERSISTENT_VOLUME, PERSISTENT_VOLUME_CLAIM } from './storage-fields.js';
import { BETA_CLASS_ANNOTATION, driverOfDisk, ZONE_LABELS } from './storage-names.js';
import type { PersistentVolume, PersistentVolumeClaim, PersistentVolumeSpec } from './storage-objects.js';
import { type OnCut, trimmerOf } from './trim-fields.js';

const trimVolumeFields = trimmerOf(PERSISTENT_VOLUME);
const trimClaimFields = trimmerOf(PERSISTENT_VOLUME_CLAIM);

const HASHED_HANDLE = /^#[0-9a-z]{14}$/;

export function trimVolume(
  { metadata, spec = {}, status }: PersistentVolume,
  onCut?: OnCut,
): PersistentVolume {
  const { name, labels, annotations, deletionTimestamp } = metadata;
  const placed = { nodeAffinity: spec.nodeAffinity, csi: attachmentOf(spec) };
  if (status?.phase === 'Bound') {
    const zones = onlyKeys(labels, Object.keys(ZONE_LABELS));
    return trimVolumeFields({ metadata: { name, labels: zones }, spec: placed, status }, onCut);
  }
  const { accessModes, volumeMode, volumeAttributesClassName, capacity, claimRef } = spec;
  const storageClassName = annotations?.[BETA_CLASS_ANNOTATION] ?? spec.storageClassName;
  const offered = {
    storageClassName,
    accessModes,
    volumeMode,
    volumeAttributesClassName,
    capacity,
    claimRef,
  };
  return trimVolumeFields(
    { metadata: { name, labels, deletionTimestamp }, spec: { ...offered, ...placed }, status },
    onCut,
  );
}

/** A handle can name a server or an account. All that matters is whether two volumes have the same one. */
function attachmentOf(spec: PersistentVolumeSpec): PersistentVolumeSpec['csi'] {
  const { driver = driverOfDisk(spec), volumeHandle } = spec.csi ?? {};
  if (!volumeHandle || HASHED_HANDLE.test(volumeHandle)) return { driver, volumeHandle };
  const halves = hashText(volumeHandle).map((half) => (half >>> 0).toString(36).padStart(7, '0'));
  return { driver, volumeHandle: `#${halves.join('')}` };
}

/** A bound claim is left with its `volumeName` and no phase. One that a pod owns keeps its spec, which the next pod's claim gets. */
export function trimClaim(claim: PersistentVolumeClaim, onCut?: OnCut): PersistentVolumeClaim {
  const { metadata, spec = {}, status } = claim;
  const { [BETA_CLASS_ANNOTATION]: storageClassName = spec.storageClassName, ...annotations } =
    metadata.annotations ?? {};
  const { volumeName, accessModes } = spec;
  const isEphemeral = metadata.ownerReferences?.some(({ kind }) => kind === 'Pod');
  const kept = isEphemeral ? spec : { accessModes, volumeName };
  return trimClaimFields(
    volumeName && status?.phase === 'Bound'
      ? { metadata: { ...metadata, annotations: {} }, spec: { ...kept, storageClassName } }
      : { metadata: { ...metadata, annotations }, spec: { ...spec, storageClassName }, status },
    onCut,
  );
}
