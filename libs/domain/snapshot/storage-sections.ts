import * as fields from '../kubernetes/storage-fields.js';
import type * as k8s from '../kubernetes/storage-objects.js';
import { trimClaim, trimVolume } from '../kubernetes/storage-trim.js';
import { objects, type SectionDescriptors, v1 } from './section-descriptor.js';

export interface StorageItems {
  storageClasses: k8s.StorageClass;
  persistentVolumes: k8s.PersistentVolume;
  persistentVolumeClaims: k8s.PersistentVolumeClaim;
  csiNodes: k8s.CSINode;
  csiDrivers: k8s.CSIDriver;
  csiStorageCapacities: k8s.CSIStorageCapacity;
  volumeAttachments: k8s.VolumeAttachment;
}

export const STORAGE_SECTIONS: SectionDescriptors<StorageItems> = {
  storageClasses: objects(fields.STORAGE_CLASS, v1('storage.k8s.io', 'StorageClass', 'storageclasses')),
  persistentVolumes: {
    ...objects(fields.PERSISTENT_VOLUME, v1('', 'PersistentVolume', 'persistentvolumes')),
    trim: trimVolume,
  },
  persistentVolumeClaims: {
    ...objects(fields.PERSISTENT_VOLUME_CLAIM, v1('', 'PersistentVolumeClaim', 'persistentvolumeclaims')),
    trim: trimClaim,
  },
  csiNodes: objects(fields.CSI_NODE, v1('storage.k8s.io', 'CSINode', 'csinodes')),
  csiDrivers: objects(fields.CSI_DRIVER, v1('storage.k8s.io', 'CSIDriver', 'csidrivers')),
  csiStorageCapacities: objects(
    fields.CSI_STORAGE_CAPACITY,
    v1('storage.k8s.io', 'CSIStorageCapacity', 'csistoragecapacities'),
  ),
  volumeAttachments: objects(
    fields.VOLUME_ATTACHMENT,
    v1('storage.k8s.io', 'VolumeAttachment', 'volumeattachments'),
  ),
};
