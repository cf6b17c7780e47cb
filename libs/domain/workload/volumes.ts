import type { ClaimSpec, PersistentVolume, StorageClass } from '../kubernetes/storage-objects.js';
import type { WorkloadTemplate } from './pod-template.js';

/** A claim as its author wrote it. Without a `storageClassName` it gets the default class, and with "" none. */
export interface WrittenClaim extends ClaimSpec {
  /** Fields that may bear on where its volume can be, and are not read. */
  unread?: string[];
}

export interface TemplateVolume {
  name: string;
  /** The volume's other keys, such as `emptyDir`. */
  sources: string[];
  /** The claim that all replicas share. Without it, each replica gets its own from `claim`. */
  claimName?: string;
  /** With `claimName`, the claim that was given beside the workload. */
  claim?: WrittenClaim;
  /** A StatefulSet's claims are named this and an ordinal, and they outlive their pods. */
  claimPrefix?: string;
}

/** Objects that are applied together with the workload. Where the cluster has one of the same name, that one counts. */
export interface GivenStorage {
  volumes: PersistentVolume[];
  classes: StorageClass[];
}

/** Volume sources that no scheduler plugin looks at. */
const UNSCHEDULED = new Set([
  'azureFile',
  'configMap',
  'csi',
  'downwardAPI',
  'emptyDir',
  'gitRepo',
  'hostPath',
  'image',
  'nfs',
  'projected',
  'secret',
]);

export function hasClaim({ claimName, claim }: TemplateVolume): boolean {
  return claimName !== undefined || claim !== undefined;
}

/** The volumes that fit resolves in each cluster. A pod that bypasses the scheduler has none. */
export function volumesOf({ spec: { volumes = [], nodeName } }: WorkloadTemplate): TemplateVolume[] {
  return nodeName ? [] : volumes.filter(hasClaim);
}

export function unmodelledVolumes({ spec: { volumes = [], nodeName } }: WorkloadTemplate): string[] {
  return volumes.flatMap((volume) => {
    const { name, sources, claim } = volume;
    if (hasClaim(volume) && !nodeName)
      return claim?.unread ? [`volume ${name}: its claim's ${claim.unread.join(', ')}`] : [];
    return sources.every((source) => UNSCHEDULED.has(source))
      ? []
      : [`volume ${name} (${sources.join()}): its topology, capacity and attach limits`];
  });
}
