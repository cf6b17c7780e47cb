// Small resource.k8s.io objects for tests.
import type { DeviceConstraint, DeviceRequest, ExactRequest } from '#domain/kubernetes/device-objects.js';
import { template } from './workloads.js';

export const GPU = 'gpu.example.com';
const apiVersion = 'resource.k8s.io/v1';

const selecting = (expressions: string[]) => expressions.map((expression) => ({ cel: { expression } }));

export function deviceClass(name: string, expression = `device.driver == '${name}'`, spec: object = {}) {
  return {
    apiVersion,
    kind: 'DeviceClass',
    metadata: { name },
    spec: { selectors: selecting([expression]), ...spec },
  };
}

/** An attribute's type follows from its value, and a text such as 1.2.3 is a version. */
export function device(
  name: string,
  attributes: Record<string, string | number | boolean> = {},
  rest: object = {},
) {
  const typed = (value: string | number | boolean) => {
    if (typeof value !== 'string') return typeof value === 'number' ? { int: value } : { bool: value };
    return /^\d+\.\d+\.\d+/.test(value) ? { version: value } : { string: value };
  };
  const entries = Object.entries(attributes).map(([key, value]) => [key, typed(value)] as const);
  return { name, attributes: Object.fromEntries(entries), ...rest };
}

/** By default the one slice of a pool of GPUs, which is named after its node. */
export function slice<Given extends object>(
  name: string,
  devices: Given[],
  { pool, ...spec }: Record<string, unknown> = { nodeName: name },
) {
  return {
    apiVersion,
    kind: 'ResourceSlice',
    metadata: { name },
    spec: {
      driver: GPU,
      pool: { name, generation: 1, resourceSliceCount: 1, ...(pool as object) },
      devices,
      ...spec,
    },
  };
}

export function exactly(fields: ExactRequest = {}, ...expressions: string[]) {
  return { deviceClassName: GPU, selectors: selecting(expressions), ...fields };
}

/** A list is a request's `firstAvailable`. The requests are named r0, r1 and so on, and alternatives a0, a1. */
export function claimSpec(requests: (ExactRequest | ExactRequest[])[], constraints?: DeviceConstraint[]) {
  const named = requests.map((each, index): DeviceRequest =>
    Array.isArray(each)
      ? { name: `r${index}`, firstAvailable: each.map((one, at) => ({ name: `a${at}`, ...one })) }
      : { name: `r${index}`, exactly: each },
  );
  return { devices: { requests: named, constraints } };
}

export function claimTemplate(name: string, spec: object, namespace?: string) {
  return { apiVersion, kind: 'ResourceClaimTemplate', metadata: { name, namespace }, spec: { spec } };
}

export function claim(name: string, spec: object, namespace?: string) {
  return { apiVersion, kind: 'ResourceClaim', metadata: { name, namespace }, spec };
}

interface AllocationOptions {
  namespace?: string;
  consumers?: number;
  nodeSelector?: object;
  driver?: string;
  adminAccess?: boolean;
}

export function allocatedClaim(
  name: string,
  pool: string,
  devices: string[],
  options: AllocationOptions = {},
) {
  const { namespace = 'default', consumers = 1, nodeSelector, driver = GPU, adminAccess } = options;
  const results = devices.map((each) => ({ request: 'r0', driver, pool, device: each, adminAccess }));
  const reservedFor = Array.from({ length: consumers }, (_unused, index) => ({
    apiGroup: 'example.com',
    resource: 'users',
    name: `user-${index}`,
    uid: `user-${index}`,
  }));
  return {
    ...claim(name, claimSpec([exactly({ count: devices.length, adminAccess })]), namespace),
    status: { allocation: { devices: { results }, nodeSelector }, reservedFor },
  };
}

export const onNode = (name: string) => ({
  nodeSelectorTerms: [{ matchFields: [{ key: 'metadata.name', operator: 'In', values: [name] }] }],
});

/** A Pod with a claim for each of the ResourceClaims and templates. */
export function claimingPod(
  sources: { kind: string; metadata: { name: string } }[],
  requests: object = {},
  spec: object = {},
) {
  const resourceClaims = sources.map(({ kind, metadata: { name } }, index) => ({
    name: `c${index}`,
    [kind === 'ResourceClaim' ? 'resourceClaimName' : 'resourceClaimTemplateName']: name,
  }));
  return { apiVersion: 'v1', kind: 'Pod', ...template(requests, { resourceClaims, ...spec }) };
}
