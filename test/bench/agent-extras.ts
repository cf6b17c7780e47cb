// Volumes and DRA devices for the agent's benchmark, with as much in them as a managed cluster's have.
import { benchPod } from './agent-objects.js';

export const DEVICES_PER_SLICE = 8;
export const DISK_DRIVER = 'ebs.csi.aws.com';

const GPU_DRIVER = 'gpu.nvidia.com';
const ZONE = 'topology.kubernetes.io/zone';

/** The texts in which the copies of an object differ. Each must have the same length in all of them. */
export type Names = Record<'namespace' | 'owner' | 'pod' | 'node' | 'zone' | 'id' | 'device', string>;

export interface ExtraKind {
  /** Such as `/apis/storage.k8s.io/v1`. */
  api: string;
  plural: string;
  make(names: Names): { metadata: { name: string; namespace?: string }; status?: object };
}

const [CORE, STORAGE, RESOURCE] = ['/api/v1', '/apis/storage.k8s.io/v1', '/apis/resource.k8s.io/v1'];
const disk = { accessModes: ['ReadWriteOnce'], storageClassName: 'gp3', volumeMode: 'Filesystem' };
const size = { storage: '100Gi' };

export const STORAGE_CLASS = {
  metadata: { name: disk.storageClassName },
  provisioner: DISK_DRIVER,
  volumeBindingMode: 'WaitForFirstConsumer',
};

export const CLAIM_SPEC = { ...disk, resources: { requests: size } };

export const DEVICE_CLASS = {
  metadata: { name: GPU_DRIVER },
  spec: { selectors: [{ cel: { expression: `device.driver == '${GPU_DRIVER}'` } }] },
};

export const CSI_NODE: ExtraKind = {
  api: STORAGE,
  plural: 'csinodes',
  make: ({ node }) => ({
    metadata: { name: node },
    spec: {
      drivers: [{ name: DISK_DRIVER, nodeID: node, topologyKeys: [ZONE], allocatable: { count: 25 } }],
    },
  }),
};

/** There is one of each for a volume. */
export const VOLUME_KINDS: ExtraKind[] = [
  {
    api: CORE,
    plural: 'persistentvolumes',
    make: ({ namespace, pod, zone, id }) => ({
      metadata: { name: `pvc-${id}`, annotations: { 'pv.kubernetes.io/provisioned-by': DISK_DRIVER } },
      spec: {
        ...disk,
        capacity: size,
        claimRef: { kind: 'PersistentVolumeClaim', namespace, name: `data-${pod}`, uid: id },
        csi: {
          driver: DISK_DRIVER,
          fsType: 'ext4',
          volumeHandle: `vol-${id}`,
          volumeAttributes: {
            'storage.kubernetes.io/csiProvisionerIdentity': `1748764800000-1234-${DISK_DRIVER}`,
          },
        },
        nodeAffinity: {
          required: {
            nodeSelectorTerms: [{ matchExpressions: [{ key: ZONE, operator: 'In', values: [zone] }] }],
          },
        },
      },
      status: { phase: 'Bound' },
    }),
  },
  {
    api: CORE,
    plural: 'persistentvolumeclaims',
    make: ({ namespace, owner, pod, node, id }) => ({
      metadata: {
        name: `data-${pod}`,
        namespace,
        labels: { 'app.kubernetes.io/name': owner },
        annotations: {
          'pv.kubernetes.io/bind-completed': 'yes',
          'pv.kubernetes.io/bound-by-controller': 'yes',
          'volume.kubernetes.io/selected-node': node,
          'volume.kubernetes.io/storage-provisioner': DISK_DRIVER,
        },
      },
      spec: { ...CLAIM_SPEC, volumeName: `pvc-${id}` },
      status: { phase: 'Bound', accessModes: disk.accessModes, capacity: size },
    }),
  },
  {
    api: STORAGE,
    plural: 'volumeattachments',
    make: ({ node, id }) => ({
      metadata: { name: `csi-${'0'.repeat(64 - id.length)}${id}` },
      spec: { attacher: DISK_DRIVER, nodeName: node, source: { persistentVolumeName: `pvc-${id}` } },
      status: { attached: true, attachmentMetadata: { devicePath: '/dev/xvdaa' } },
    }),
  },
  {
    api: CORE,
    plural: 'pods',
    make({ namespace, owner, pod, node }) {
      const { metadata, spec, status } = benchPod(
        { name: pod, namespace, workload: owner, nodeName: node },
        0,
      );
      const labels = { ...metadata.labels, 'statefulset.kubernetes.io/pod-name': pod };
      const volumes = [{ name: 'data', persistentVolumeClaim: { claimName: `data-${pod}` } }];
      return { metadata: { ...metadata, labels }, spec: { ...spec, volumes }, status };
    },
  },
];

export const RESOURCE_SLICE: ExtraKind = {
  api: RESOURCE,
  plural: 'resourceslices',
  make: ({ node, id }) => ({
    metadata: { name: `${node}-${GPU_DRIVER}` },
    spec: {
      driver: GPU_DRIVER,
      nodeName: node,
      pool: { name: node, generation: 1, resourceSliceCount: 1 },
      devices: Array.from({ length: DEVICES_PER_SLICE }, (_, index) => ({
        name: `gpu-${index}`,
        attributes: {
          type: { string: 'gpu' },
          uuid: { string: `GPU-${index}${id}` },
          productName: { string: 'NVIDIA H100 80GB HBM3' },
          brand: { string: 'Nvidia' },
          architecture: { string: 'Hopper' },
          'resource.kubernetes.io/pcieRoot': { string: `pci0000:${index}0` },
          'resource.kubernetes.io/pciBusID': { string: `0000:${index}3:00.0` },
          cudaComputeCapability: { version: '9.0.0' },
          driverVersion: { version: '580.65.6' },
          cudaDriverVersion: { version: '13.0.0' },
        },
        capacity: { memory: { value: '81559Mi' } },
      })),
    },
  }),
};

export const RESOURCE_CLAIM: ExtraKind = {
  api: RESOURCE,
  plural: 'resourceclaims',
  make: ({ namespace, pod, node, id, device }) => ({
    metadata: {
      name: `${pod}-gpu`,
      namespace,
      annotations: { 'resource.kubernetes.io/pod-claim-name': 'gpu' },
      ownerReferences: [{ apiVersion: 'v1', kind: 'Pod', name: pod, uid: id, controller: true }],
    },
    spec: { devices: { requests: [{ name: 'gpu', exactly: { deviceClassName: GPU_DRIVER } }] } },
    status: {
      allocation: {
        devices: { results: [{ request: 'gpu', driver: GPU_DRIVER, pool: node, device }] },
        nodeSelector: {
          nodeSelectorTerms: [{ matchFields: [{ key: 'metadata.name', operator: 'In', values: [node] }] }],
        },
      },
      reservedFor: [{ resource: 'pods', name: pod, uid: id }],
    },
  }),
};
