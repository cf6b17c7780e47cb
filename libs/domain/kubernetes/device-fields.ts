import { object } from './field-types.js';
import { NAMED, NAMESPACED } from './object-fields.js';
import type * as k8s from './device-objects.js';

export const DEVICE_CLASS = object<k8s.DeviceClass>({
  metadata: { number: 1, type: NAMED, required: true },
});

export const RESOURCE_SLICE = object<k8s.ResourceSlice>({
  metadata: { number: 1, type: NAMED, required: true },
});

export const RESOURCE_CLAIM = object<k8s.ResourceClaim>({
  metadata: { number: 1, type: NAMESPACED, required: true },
});

export const RESOURCE_CLAIM_TEMPLATE = object<k8s.ResourceClaimTemplate>({
  metadata: { number: 1, type: NAMESPACED, required: true },
});
