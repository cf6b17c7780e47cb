// Every field that is read from resource.k8s.io. These kinds are read as JSON, so the fields have no numbers.
import type * as k8s from './device-objects.js';
import {
  boolean,
  flag,
  integer,
  list,
  map,
  name,
  object,
  pattern,
  resourceList,
  text,
  time,
} from './field-types.js';
import { NAMED, NAMESPACED } from './object-fields.js';
import { NODE_SELECTOR } from './selector-fields.js';

const SELECTORS = list(
  object<k8s.DeviceSelector>({
    cel: { type: object<{ expression: string }>({ expression: { type: pattern, required: true } }) },
  }),
);

export const DEVICE_CLASS = object<k8s.DeviceClass>({
  metadata: {
    type: object<k8s.DeviceClass['metadata']>({
      name: { type: name, required: true },
      creationTimestamp: { type: time },
    }),
    required: true,
  },
  spec: {
    type: object<NonNullable<k8s.DeviceClass['spec']>>({
      selectors: { type: SELECTORS },
      extendedResourceName: { type: text },
    }),
  },
});

const REACH = { nodeName: { type: text }, nodeSelector: { type: NODE_SELECTOR }, allNodes: { type: flag } };

const ATTRIBUTE = object<k8s.DeviceAttribute>({
  // JSON.parse rounds a number past 2^53.
  int: { type: integer, forgiving: true },
  bool: { type: boolean },
  // Unlike `text`, this keeps an empty string.
  string: { type: pattern },
  version: { type: text },
});

const DEVICE = object<k8s.Device>({
  name: { type: text, required: true },
  attributes: { type: map(ATTRIBUTE) },
  capacity: { type: map(object<{ value?: string }>({ value: { type: text } })) },
  ...REACH,
  consumesCounters: { type: list(object<{ counterSet?: string }>({ counterSet: { type: text } })) },
  taints: { type: list(object<{ effect?: string }>({ effect: { type: text } })) },
  bindingConditions: { type: list(text) },
  allowMultipleAllocations: { type: flag },
});

export const RESOURCE_SLICE = object<k8s.ResourceSlice>({
  metadata: { type: NAMED, required: true },
  spec: {
    type: object<k8s.ResourceSlice['spec']>({
      driver: { type: text, required: true },
      pool: {
        type: object<k8s.ResourceSlice['spec']['pool']>({
          name: { type: text, required: true },
          generation: { type: integer, forgiving: true },
          resourceSliceCount: { type: integer, forgiving: true },
        }),
        required: true,
      },
      ...REACH,
      perDeviceNodeSelection: { type: flag },
      devices: { type: list(DEVICE) },
    }),
    required: true,
  },
});

const EXACT_REQUEST = object<k8s.ExactRequest>({
  name: { type: text },
  deviceClassName: { type: text },
  selectors: { type: SELECTORS },
  allocationMode: { type: text },
  count: { type: integer, forgiving: true },
  adminAccess: { type: flag },
  tolerations: { type: list(object<{ key?: string }>({ key: { type: text } })) },
  capacity: { type: object<NonNullable<k8s.ExactRequest['capacity']>>({ requests: { type: resourceList } }) },
});

const REQUEST = object<k8s.DeviceRequest>({
  name: { type: text, required: true },
  exactly: { type: EXACT_REQUEST },
  firstAvailable: { type: list(EXACT_REQUEST) },
});

const CONSTRAINT = object<k8s.DeviceConstraint>({
  requests: { type: list(text) },
  matchAttribute: { type: text },
  distinctAttribute: { type: text },
});

const CLAIM_SPEC = object<k8s.ClaimSpec>({
  devices: {
    type: object<NonNullable<k8s.ClaimSpec['devices']>>({
      requests: { type: list(REQUEST) },
      constraints: { type: list(CONSTRAINT) },
    }),
  },
});

const ALLOCATED_DEVICE = object<k8s.AllocatedDevice>({
  driver: { type: text, required: true },
  pool: { type: text, required: true },
  device: { type: text, required: true },
  adminAccess: { type: flag },
});

const ALLOCATION = object<k8s.Allocation>(
  {
    devices: {
      type: object<{ results?: k8s.AllocatedDevice[] }>({ results: { type: list(ALLOCATED_DEVICE) } }),
    },
    nodeSelector: { type: NODE_SELECTOR },
  },
  { keepsEmpty: true },
);

export const RESOURCE_CLAIM = object<k8s.ResourceClaim>({
  metadata: {
    type: object<k8s.ResourceClaim['metadata']>({
      name: { type: name, required: true },
      namespace: { type: text },
      deletionTimestamp: { type: time },
    }),
    required: true,
  },
  spec: { type: CLAIM_SPEC },
  status: {
    type: object<NonNullable<k8s.ResourceClaim['status']>>({
      allocation: { type: ALLOCATION },
      reservedFor: { type: list(object<object>({})) },
    }),
  },
});

export const RESOURCE_CLAIM_TEMPLATE = object<k8s.ResourceClaimTemplate>({
  metadata: { type: NAMESPACED, required: true },
  spec: { type: object<{ spec?: k8s.ClaimSpec }>({ spec: { type: CLAIM_SPEC } }) },
});
