// The parts of Kubernetes's storage objects that scheduling depends on.
import type { InTreeDisks, Labels, LabelSelector, NodeSelectorTerm, ResourceList } from './objects.js';

export interface StorageClass {
  metadata: { name: string; annotations?: Labels; creationTimestamp?: string };
  provisioner?: string;
  /** "Immediate", which is the default, or "WaitForFirstConsumer". */
  volumeBindingMode?: string;
  allowedTopologies?: { matchLabelExpressions?: { key: string; values?: string[] }[] }[];
}

/** What a volume and a claim have to agree on. */
export interface VolumeTraits {
  storageClassName?: string;
  accessModes?: string[];
  /** "Filesystem", which is the default, or "Block". */
  volumeMode?: string;
  volumeAttributesClassName?: string;
}

export interface PersistentVolumeSpec extends VolumeTraits, InTreeDisks {
  capacity?: ResourceList;
  claimRef?: { namespace?: string; name?: string };
  nodeAffinity?: { required?: { nodeSelectorTerms?: NodeSelectorTerm[] } };
  csi?: { driver?: string; volumeHandle?: string };
}

export interface PersistentVolume {
  metadata: { name: string; labels?: Labels; annotations?: Labels; deletionTimestamp?: string };
  spec?: PersistentVolumeSpec;
  status?: { phase?: string };
}

export interface ClaimSpec extends VolumeTraits {
  resources?: { requests?: ResourceList };
  selector?: LabelSelector;
  volumeName?: string;
}

export interface PersistentVolumeClaim {
  metadata: {
    name: string;
    namespace?: string;
    annotations?: Labels;
    deletionTimestamp?: string;
    /** Kept only if a pod owns it, which makes it the claim of an ephemeral volume. */
    ownerReferences?: { kind: string }[];
  };
  spec?: ClaimSpec;
  status?: { phase?: string };
}

export interface CSINodeDriver {
  name: string;
  topologyKeys?: string[];
  /** How many of the driver's volumes the node can attach. */
  allocatable?: { count?: number };
}

export interface CSINode {
  metadata: { name: string };
  spec?: { drivers?: CSINodeDriver[] };
}

export interface CSIDriver {
  metadata: { name: string };
  spec?: { storageCapacity?: boolean };
}

export interface CSIStorageCapacity {
  metadata: { name: string; namespace?: string };
  storageClassName?: string;
  /** Without it, no node reaches the storage. */
  nodeTopology?: LabelSelector;
  capacity?: string;
  maximumVolumeSize?: string;
}

export interface VolumeAttachment {
  metadata: { name: string };
  spec?: { attacher?: string; nodeName?: string; source?: { persistentVolumeName?: string } };
}
