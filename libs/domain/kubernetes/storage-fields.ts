// Every field that is read from storage objects. The kinds that a cluster has thousands of are read as protobuf.
import {
  type Field,
  flag,
  integer,
  labels,
  list,
  object,
  resourceList,
  set,
  text,
  time,
} from './field-types.js';
import { NAME, NAMED, NAMESPACED } from './object-fields.js';
import type { Labels } from './objects.js';
import { PRESENCE, VOLUME_SOURCE } from './pod-fields.js';
import { LABEL_SELECTOR, NODE_SELECTOR } from './selector-fields.js';
import {
  BETA_CLASS_ANNOTATION,
  DEFAULT_CLASS_ANNOTATIONS,
  SELECTED_NODE_ANNOTATION,
} from './storage-names.js';
import type * as k8s from './storage-objects.js';

type Part<Whole, Name extends keyof Whole> = NonNullable<Whole[Name]>;

export function onlyKeys(all: Labels | undefined, keys: readonly string[]): Labels {
  return Object.fromEntries(keys.flatMap((key) => (all?.[key] === undefined ? [] : [[key, all[key]]])));
}

/** Other annotations can hold anything, such as a whole manifest. */
function annotations(...keys: string[]): Field<Labels> {
  return { number: 12, type: labels, keep: (all) => onlyKeys(all, keys) };
}

const unlessFilesystem = (mode: string): string | undefined => (mode === 'Filesystem' ? undefined : mode);

const PHASE = object<{ phase?: string }>({ phase: { number: 1, type: text } });

const TOPOLOGY_TERM = object<Part<k8s.StorageClass, 'allowedTopologies'>[number]>({
  matchLabelExpressions: {
    type: list(
      object<{ key: string; values?: string[] }>({
        key: { type: text, required: true },
        values: { type: list(text) },
      }),
    ),
  },
});

export const STORAGE_CLASS = object<k8s.StorageClass>({
  metadata: {
    type: object<k8s.StorageClass['metadata']>({
      name: NAME,
      annotations: annotations(...DEFAULT_CLASS_ANNOTATIONS),
      creationTimestamp: { type: time },
    }),
    required: true,
  },
  provisioner: { type: text },
  volumeBindingMode: { type: text },
  allowedTopologies: { type: list(TOPOLOGY_TERM) },
});

const VOLUME_SPEC = object<k8s.PersistentVolumeSpec>({
  storageClassName: { number: 6, type: text },
  accessModes: { number: 3, type: set(text) },
  volumeMode: { number: 8, type: text, keep: unlessFilesystem },
  volumeAttributesClassName: { number: 10, type: text },
  capacity: { number: 1, type: resourceList },
  claimRef: {
    number: 4,
    type: object<Part<k8s.PersistentVolumeSpec, 'claimRef'>>({
      namespace: { number: 2, type: text },
      name: { number: 3, type: text },
    }),
  },
  nodeAffinity: {
    number: 9,
    type: object<Part<k8s.PersistentVolumeSpec, 'nodeAffinity'>>({
      required: { number: 1, type: NODE_SELECTOR },
    }),
  },
  csi: {
    within: VOLUME_SOURCE,
    number: 22,
    type: object<Part<k8s.PersistentVolumeSpec, 'csi'>>({
      driver: { number: 1, type: text },
      volumeHandle: { number: 2, type: text },
    }),
  },
  gcePersistentDisk: { within: VOLUME_SOURCE, number: 1, type: PRESENCE },
  awsElasticBlockStore: { within: VOLUME_SOURCE, number: 2, type: PRESENCE },
  cinder: { within: VOLUME_SOURCE, number: 8, type: PRESENCE },
  azureDisk: { within: VOLUME_SOURCE, number: 16, type: PRESENCE },
  portworxVolume: { within: VOLUME_SOURCE, number: 18, type: PRESENCE },
});

export const PERSISTENT_VOLUME = object<k8s.PersistentVolume>({
  metadata: {
    number: 1,
    type: object<k8s.PersistentVolume['metadata']>({
      name: NAME,
      labels: { number: 11, type: labels },
      annotations: annotations(BETA_CLASS_ANNOTATION),
      deletionTimestamp: { number: 9, type: time },
    }),
    required: true,
  },
  spec: { number: 2, type: VOLUME_SPEC },
  status: { number: 3, type: PHASE },
});

const CLAIM_SPEC = object<k8s.ClaimSpec>({
  storageClassName: { number: 5, type: text },
  accessModes: { number: 1, type: set(text) },
  volumeMode: { number: 6, type: text, keep: unlessFilesystem },
  volumeAttributesClassName: { number: 9, type: text },
  resources: {
    number: 2,
    type: object<Part<k8s.ClaimSpec, 'resources'>>({ requests: { number: 2, type: resourceList } }),
  },
  selector: { number: 4, type: LABEL_SELECTOR },
  volumeName: { number: 3, type: text },
});

export const PERSISTENT_VOLUME_CLAIM = object<k8s.PersistentVolumeClaim>({
  metadata: {
    number: 1,
    type: object<k8s.PersistentVolumeClaim['metadata']>({
      name: NAME,
      namespace: { number: 3, type: text },
      annotations: annotations(BETA_CLASS_ANNOTATION, SELECTED_NODE_ANNOTATION),
      deletionTimestamp: { number: 9, type: time },
      ownerReferences: {
        number: 13,
        type: list(object<{ kind: string }>({ kind: { number: 1, type: text, required: true } })),
        keep: (owners) => owners.filter(({ kind }) => kind === 'Pod'),
      },
    }),
    required: true,
  },
  spec: { number: 2, type: CLAIM_SPEC },
  status: { number: 3, type: PHASE },
});

const NODE_DRIVER = object<k8s.CSINodeDriver>({
  name: { number: 1, type: text, required: true },
  topologyKeys: { number: 3, type: set(text) },
  allocatable: { number: 4, type: object<{ count?: number }>({ count: { number: 1, type: integer } }) },
});

export const CSI_NODE = object<k8s.CSINode>({
  metadata: { number: 1, type: NAMED, required: true },
  spec: {
    number: 2,
    type: object<Part<k8s.CSINode, 'spec'>>({ drivers: { number: 1, type: set(NODE_DRIVER) } }),
  },
});

export const CSI_DRIVER = object<k8s.CSIDriver>({
  metadata: { type: NAMED, required: true },
  spec: { type: object<Part<k8s.CSIDriver, 'spec'>>({ storageCapacity: { type: flag } }) },
});

export const CSI_STORAGE_CAPACITY = object<k8s.CSIStorageCapacity>({
  metadata: { type: NAMESPACED, required: true },
  storageClassName: { type: text },
  nodeTopology: { type: LABEL_SELECTOR },
  capacity: { type: text },
  maximumVolumeSize: { type: text },
});

export const VOLUME_ATTACHMENT = object<k8s.VolumeAttachment>({
  metadata: { number: 1, type: NAMED, required: true },
  spec: {
    number: 2,
    type: object<Part<k8s.VolumeAttachment, 'spec'>>({
      attacher: { number: 1, type: text },
      nodeName: { number: 3, type: text },
      source: {
        number: 2,
        type: object<{ persistentVolumeName?: string }>({ persistentVolumeName: { number: 1, type: text } }),
      },
    }),
  },
});
