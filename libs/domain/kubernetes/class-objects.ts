// The objects from which the API server's admission completes or refuses a pod.
import type { Labels, ResourceList, Toleration } from './objects.js';

export interface Namespace {
  metadata: { name: string };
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
