import { object } from './field-types.js';
import { NAMED, NAMESPACED } from './object-fields.js';
import type * as k8s from './storage-objects.js';

export const STORAGE_CLASS = object<k8s.StorageClass>({
  metadata: { number: 1, type: NAMED, required: true },
});

export const PERSISTENT_VOLUME = object<k8s.PersistentVolume>({
  metadata: { number: 1, type: NAMED, required: true },
});

export const PERSISTENT_VOLUME_CLAIM = object<k8s.PersistentVolumeClaim>({
  metadata: { number: 1, type: NAMESPACED, required: true },
});

export const CSI_NODE = object<k8s.CSINode>({
  metadata: { number: 1, type: NAMED, required: true },
});

export const CSI_DRIVER = object<k8s.CSIDriver>({
  metadata: { number: 1, type: NAMED, required: true },
});

export const CSI_STORAGE_CAPACITY = object<k8s.CSIStorageCapacity>({
  metadata: { number: 1, type: NAMESPACED, required: true },
});

export const VOLUME_ATTACHMENT = object<k8s.VolumeAttachment>({
  metadata: { number: 1, type: NAMED, required: true },
});
