import type { WorkloadTemplate } from './pod-template.js';

export interface PodResourceClaim {
  name: string;
}

export function deviceClaimsOf({ spec }: WorkloadTemplate): PodResourceClaim[] {
  return spec.resourceClaims ?? [];
}

export function unmodelledDevices(template: WorkloadTemplate): string[] {
  return deviceClaimsOf(template).map(({ name }) => `resourceClaims: the devices of DRA claim ${name}`);
}
