import type { DevicePlan } from '../../devices/device-plan.js';
import type { Amounts } from '../../kubernetes/pod-requests.js';
import { isShared, isUnbound, type PodVolumes } from '../../storage/pod-volumes.js';
import type { PodRequests } from '../../workload/pod-resources.js';
import type { PodSet } from '../../workload/pod-set.js';
import type { ClusterObjects } from './cluster-objects.js';

/** A pod set as one cluster would create its pods, with what its classes and claims come to there. */
export interface Admitted {
  podSet: PodSet;
  /** The class that the pods name, or else the cluster's default. */
  priorityClassName?: string;
  /** Absent if it is not known, since the cluster does not report its PriorityClasses. */
  priority?: number;
  /** False under `preemptionPolicy: Never`. */
  mayPreempt?: boolean;
  resources: PodRequests;
  /** Only for pods that have claims. */
  volumes?: PodVolumes;
  /** Absent unless the pods use DRA devices. */
  devices?: DevicePlan;
  /** By quota key, what one replica's devices are charged. */
  deviceCharges?: Amounts;
}

/** Completes the pods from a cluster's objects. Gives its argument back if it has nothing to add. */
export type AdmissionStep = (admitted: Admitted, objects: ClusterObjects) => Admitted;

/** Whether the node of its first pod decides where a volume or a device is for all. */
export function hasNewSharedClaim({ volumes, devices }: Admitted): boolean {
  return Boolean(
    volumes?.claims.some((claim) => isShared(claim) && isUnbound(claim) && !claim.search.isImmediate) ||
    devices?.claims.some(({ sharedAs }) => sharedAs),
  );
}

/** No replica can run, for this reason. */
export function refused(admitted: Admitted, reason: string): Admitted {
  const { resources } = admitted;
  return { ...admitted, resources: { ...resources, refusals: [...resources.refusals, reason] } };
}
