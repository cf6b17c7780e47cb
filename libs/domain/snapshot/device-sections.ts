import * as fields from '../kubernetes/device-fields.js';
import type * as k8s from '../kubernetes/device-objects.js';
import { objects, type SectionDescriptors, v1 } from './section-descriptor.js';

export interface DeviceItems {
  deviceClasses: k8s.DeviceClass;
  resourceSlices: k8s.ResourceSlice;
  resourceClaims: k8s.ResourceClaim;
  resourceClaimTemplates: k8s.ResourceClaimTemplate;
}

const claims = objects(fields.RESOURCE_CLAIM, {
  ...v1('resource.k8s.io', 'ResourceClaim', 'resourceclaims'),
  mayBeAbsent: true,
});

export const DEVICE_SECTIONS: SectionDescriptors<DeviceItems> = {
  deviceClasses: objects(fields.DEVICE_CLASS, {
    ...v1('resource.k8s.io', 'DeviceClass', 'deviceclasses'),
    mayBeAbsent: true,
  }),
  resourceSlices: objects(fields.RESOURCE_SLICE, {
    ...v1('resource.k8s.io', 'ResourceSlice', 'resourceslices'),
    mayBeAbsent: true,
  }),
  resourceClaims: {
    ...claims,
    // There is a claim for every pod with a device, and what it asked for matters only until it is allocated.
    trim: (claim, onCut) =>
      claims.trim(claim.status?.allocation ? { ...claim, spec: undefined } : claim, onCut),
  },
  resourceClaimTemplates: objects(fields.RESOURCE_CLAIM_TEMPLATE, {
    ...v1('resource.k8s.io', 'ResourceClaimTemplate', 'resourceclaimtemplates'),
    mayBeAbsent: true,
  }),
};
