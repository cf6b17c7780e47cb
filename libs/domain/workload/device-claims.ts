import type { ClaimSpec } from '../kubernetes/device-objects.js';
import type { ResourceList } from '../kubernetes/objects.js';
import type { TemplateSpec, WorkloadTemplate } from './pod-template.js';

/** With a DeviceClass's name after it, Kubernetes's name for the resource of that class's devices. */
export const DEVICE_CLASS_RESOURCE = 'deviceclass.resource.kubernetes.io/';

export interface PodResourceClaim {
  name: string;
  /** All replicas share this claim. */
  resourceClaimName?: string;
  /** Each replica gets a claim of its own from this template. */
  resourceClaimTemplateName?: string;
  /** Of the claim or template, if that stands beside the workload. */
  given?: ClaimSpec;
}

export function deviceClaimsOf({ spec }: WorkloadTemplate): PodResourceClaim[] {
  return spec.resourceClaims ?? [];
}

/**
 * A pod's claims as an answer shows them among its requests: devices by class where the manifests settle their number,
 * and the other claims as `resourceclaims`.
 */
export function claimedDevices({ resourceClaims = [] }: TemplateSpec): ResourceList {
  const amounts = new Map<string, number>();
  const add = (resource: string, count = 1): unknown =>
    amounts.set(resource, (amounts.get(resource) ?? 0) + count);
  for (const { given, resourceClaimName } of resourceClaims) {
    const requests = given?.devices?.requests ?? [];
    const isSettled = requests.every(({ exactly }) => exactly && exactly.allocationMode !== 'All');
    if (!given || resourceClaimName || !isSettled) add('resourceclaims');
    else
      for (const { exactly } of requests)
        add(DEVICE_CLASS_RESOURCE + exactly!.deviceClassName, exactly!.count || 1);
  }
  return Object.fromEntries(Array.from(amounts, ([resource, count]) => [resource, String(count)]));
}
