// Names that have a fixed meaning in Kubernetes's storage objects.
import type { InTreeDisks } from './objects.js';

export const DEFAULT_CLASS_ANNOTATIONS = [
  'storageclass.kubernetes.io/is-default-class',
  'storageclass.beta.kubernetes.io/is-default-class',
];

/** It comes before `storageClassName`. */
export const BETA_CLASS_ANNOTATION = 'volume.beta.kubernetes.io/storage-class';

/** The node for which the scheduler has asked that a claim's volume be provisioned. */
export const SELECTED_NODE_ANNOTATION = 'volume.kubernetes.io/selected-node';

export const NO_PROVISIONER = 'kubernetes.io/no-provisioner';

/** The labels that tie a volume to nodes, each with the label that a node may have in its place. */
export const ZONE_LABELS: Readonly<Record<string, string>> = {
  'topology.kubernetes.io/zone': 'topology.kubernetes.io/zone',
  'topology.kubernetes.io/region': 'topology.kubernetes.io/region',
  'failure-domain.beta.kubernetes.io/zone': 'topology.kubernetes.io/zone',
  'failure-domain.beta.kubernetes.io/region': 'topology.kubernetes.io/region',
};

/** The built-in kinds of disk that count against the attach limit of the CSI driver which has taken them over. */
const MIGRATED: { source: keyof InTreeDisks; provisioner: string; driver: string }[] = [
  { source: 'awsElasticBlockStore', provisioner: 'kubernetes.io/aws-ebs', driver: 'ebs.csi.aws.com' },
  { source: 'gcePersistentDisk', provisioner: 'kubernetes.io/gce-pd', driver: 'pd.csi.storage.gke.io' },
  { source: 'azureDisk', provisioner: 'kubernetes.io/azure-disk', driver: 'disk.csi.azure.com' },
  { source: 'cinder', provisioner: 'kubernetes.io/cinder', driver: 'cinder.csi.openstack.org' },
  { source: 'portworxVolume', provisioner: 'kubernetes.io/portworx-volume', driver: 'pxd.portworx.com' },
];

export function driverOfDisk(disks: InTreeDisks): string | undefined {
  return MIGRATED.find(({ source }) => disks[source])?.driver;
}

export function driverOfProvisioner(name: string): string {
  return MIGRATED.find(({ provisioner }) => provisioner === name)?.driver ?? name;
}
