// What a pod of the cluster asks of the scheduler, with its claims.
import type { PodInfo } from '../cluster/pod-info.js';
import type { PersistentVolume, PersistentVolumeClaim } from '../kubernetes/storage-objects.js';
import { claimKey } from '../storage/pod-volumes.js';
import type { TemplateVolume } from '../workload/volumes.js';
import type { ClusterObjects } from './admission/cluster-objects.js';
import { volumeClaims } from './admission/volumes.js';
import type { PodSetRequest } from './filters/filter.js';
import { requestOf } from './pod-request.js';

/** It stands for every pod like this one whose volumes have the same `reachOf`. */
export function requestWithVolumes(
  pod: PodInfo,
  given: TemplateVolume[],
  objects: ClusterObjects,
): PodSetRequest {
  const request = requestOf(pod, given);
  const { volumes, resources } = volumeClaims(request, objects);
  // Without its name a bound claim counts as each replica's own, as it is.
  const own = volumes?.claims.map((claim) => (claim.volume ? { ...claim, name: undefined } : claim));
  return { ...request, resources, volumes: volumes && { ...volumes, claims: own! } };
}

export function claimOf(
  { namespace }: PodInfo,
  name: string,
  objects: ClusterObjects,
): PersistentVolumeClaim | undefined {
  return objects.peek('persistentVolumeClaims')?.get(claimKey({ namespace, name }));
}

export function volumeBoundTo(
  claim: PersistentVolumeClaim | undefined,
  objects: ClusterObjects,
): PersistentVolume | undefined {
  return objects.peek('persistentVolumes')?.get(claim?.spec?.volumeName ?? '');
}

/** Equal as JSON for volumes that limit their pods alike. */
export function reachOf({ metadata, spec }: PersistentVolume): unknown[] {
  return [spec?.nodeAffinity, metadata.labels, spec?.csi?.driver];
}
