// The objects from which the API server's admission completes or refuses a pod.
import type { Labels, ResourceList, Toleration } from './objects.js';

/** The API server makes these, and does not let them be deleted. */
export const PERMANENT_NAMESPACES: readonly string[] = ['default', 'kube-system', 'kube-public'];

export interface Namespace {
  metadata: { name: string; labels?: Labels; annotations?: Labels };
  status?: { phase?: string };
}

export interface PriorityClass {
  metadata: { name: string };
  value?: number;
  globalDefault?: boolean;
  preemptionPolicy?: string;
}

export interface RuntimeClass {
  metadata: { name: string };
  overhead?: { podFixed?: ResourceList };
  scheduling?: { nodeSelector?: Labels; tolerations?: Toleration[] };
}
