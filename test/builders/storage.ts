// Storage objects for tests, complete enough for an API server.
import { driverOfDisk } from '#domain/kubernetes/storage-names.js';

export const DRIVER = 'disk.example.com';
export const ZONE = 'topology.kubernetes.io/zone';
export const HOST = 'kubernetes.io/hostname';

const STORAGE = 'storage.k8s.io/v1';

export function storageClass(name: string, fields: object = {}, metadata: object = {}) {
  const defaults = { provisioner: DRIVER, volumeBindingMode: 'WaitForFirstConsumer' };
  return {
    apiVersion: STORAGE,
    kind: 'StorageClass',
    metadata: { name, ...metadata },
    ...defaults,
    ...fields,
  };
}

export const STATIC = { provisioner: 'kubernetes.io/no-provisioner' };
export const DEFAULT = { annotations: { 'storageclass.kubernetes.io/is-default-class': 'true' } };

export const inZones = (...values: string[]) => ({
  allowedTopologies: [{ matchLabelExpressions: [{ key: ZONE, values }] }],
});

export const near = (key: string, ...values: string[]) => ({
  nodeAffinity: {
    required: { nodeSelectorTerms: [{ matchExpressions: [{ key, operator: 'In', values }] }] },
  },
});

export const ofDriver = (volumeHandle: string, driver = DRIVER) => ({ csi: { driver, volumeHandle } });

export const IN_TREE_DISKS = [
  { awsElasticBlockStore: { volumeID: 'vol-1' } },
  { gcePersistentDisk: { pdName: 'a' } },
  { azureDisk: { diskName: 'a', diskURI: 'https://example.com/a.vhd' } },
  { cinder: { volumeID: 'a' } },
  { portworxVolume: { volumeID: 'a' } },
];

export function volume(name: string, storage: string, spec: object = {}, metadata: object = {}) {
  const source = 'csi' in spec || driverOfDisk(spec) ? {} : { hostPath: { path: '/data' } };
  return {
    apiVersion: 'v1',
    kind: 'PersistentVolume',
    metadata: { name, ...metadata },
    spec: { accessModes: ['ReadWriteOnce'], capacity: { storage }, ...source, ...spec },
    status: { phase: 'Available' },
  };
}

export function claimSpec(storageClassName: string | undefined, storage = '10Gi', spec: object = {}) {
  return { storageClassName, accessModes: ['ReadWriteOnce'], resources: { requests: { storage } }, ...spec };
}

export function claim(namespace: string, name: string, spec: object, metadata: object = {}) {
  return {
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { name, namespace, ...metadata },
    spec,
  };
}

/** A volume and its claim. */
export function boundPair(
  namespace: string,
  name: string,
  mode: string,
  spec: object = {},
  labels: object = {},
) {
  const [volumeName, accessModes, status] = [`${namespace}-${name}`, [mode], { phase: 'Bound' }];
  const annotations = { 'pv.kubernetes.io/bind-completed': 'yes' };
  return [
    {
      ...volume(volumeName, '10Gi', { accessModes, claimRef: { namespace, name }, ...spec }, { labels }),
      status,
    },
    {
      ...claim(namespace, name, claimSpec('', '10Gi', { accessModes, volumeName }), { annotations }),
      status,
    },
  ];
}

export function csiNode(name: string, count: number | undefined, drivers = [DRIVER]) {
  const allocatable = count === undefined ? undefined : { count };
  return {
    apiVersion: STORAGE,
    kind: 'CSINode',
    metadata: {
      name,
      annotations: { 'storage.alpha.kubernetes.io/migrated-plugins': 'kubernetes.io/aws-ebs' },
    },
    spec: {
      drivers: drivers.map((driver) => ({ name: driver, nodeID: name, topologyKeys: [ZONE], allocatable })),
    },
  };
}

export function attachment(persistentVolumeName: string, nodeName: string) {
  return {
    apiVersion: STORAGE,
    kind: 'VolumeAttachment',
    metadata: { name: `${persistentVolumeName}-on-${nodeName}` },
    spec: { attacher: DRIVER, nodeName, source: { persistentVolumeName } },
  };
}

export function trackingDriver(name: string) {
  return { apiVersion: STORAGE, kind: 'CSIDriver', metadata: { name }, spec: { storageCapacity: true } };
}

export function capacity(namespace: string, storageClassName: string, zone: string, amounts: object) {
  return {
    apiVersion: STORAGE,
    kind: 'CSIStorageCapacity',
    metadata: { name: `${storageClassName}-${zone}`, namespace },
    storageClassName,
    nodeTopology: { matchLabels: { [ZONE]: zone } },
    ...amounts,
  };
}

export const using = (claimName: string) => ({ name: claimName, persistentVolumeClaim: { claimName } });

export const ephemeral = (name: string, spec: object) => ({
  name,
  ephemeral: { volumeClaimTemplate: { spec } },
});

export function podWith(namespace: string, name: string, nodeName: string | undefined, volumes: object[]) {
  const spec = { nodeName, containers: [{ name: 'app', image: 'app' }], volumes };
  return { apiVersion: 'v1', kind: 'Pod', metadata: { name, namespace }, spec };
}

/** Named `web`. Its claim templates are named `data0`, `data1` and so on. */
export function statefulSet(namespace: string | undefined, claims: object[], pod: object = {}) {
  const labels = { app: 'web' };
  return {
    apiVersion: 'apps/v1',
    kind: 'StatefulSet',
    metadata: { name: 'web', namespace },
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [{ name: 'app', image: 'app' }], ...pod } },
      volumeClaimTemplates: claims.map((spec, index) => ({ metadata: { name: `data${index}` }, spec })),
    },
  };
}
