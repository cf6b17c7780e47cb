import type { DevicePlan } from '../../devices/device-plan.js';
import type { Amounts } from '../../kubernetes/pod-requests.js';
import type { PodRequests } from '../../workload/pod-resources.js';
import type { PodSet } from '../../workload/pod-set.js';
import type { ClusterObjects } from './cluster-objects.js';

/** A pod set as one cluster would create its pods, with what its classes and claims come to there. */
export interface Admitted {
  podSet: PodSet;
  resources: PodRequests;
  /** Absent unless the pods use DRA devices. */
  devices?: DevicePlan;
  /** By quota key, what one replica's devices are charged. */
  deviceCharges?: Amounts;
}

/** Completes the pods from a cluster's objects. Gives its argument back if it has nothing to add. */
export type AdmissionStep = (admitted: Admitted, objects: ClusterObjects) => Admitted;

/** No replica can run, for this reason. */
export function refused(admitted: Admitted, reason: string): Admitted {
  const { resources } = admitted;
  return { ...admitted, resources: { ...resources, refusals: [...resources.refusals, reason] } };
}
