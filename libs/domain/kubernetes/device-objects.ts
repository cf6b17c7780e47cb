export interface DeviceClass {
  metadata: { name: string };
}

export interface ResourceSlice {
  metadata: { name: string };
}

export interface ResourceClaim {
  metadata: { name: string; namespace?: string };
}

export interface ResourceClaimTemplate {
  metadata: { name: string; namespace?: string };
}
