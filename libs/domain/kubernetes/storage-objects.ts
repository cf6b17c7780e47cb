export interface StorageClass {
  metadata: { name: string };
}

export interface PersistentVolume {
  metadata: { name: string };
}

export interface PersistentVolumeClaim {
  metadata: { name: string; namespace?: string };
}

export interface CSINode {
  metadata: { name: string };
}

export interface CSIDriver {
  metadata: { name: string };
}

export interface CSIStorageCapacity {
  metadata: { name: string; namespace?: string };
}

export interface VolumeAttachment {
  metadata: { name: string };
}
