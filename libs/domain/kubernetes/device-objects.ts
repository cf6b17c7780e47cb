// The parts of resource.k8s.io/v1 that decide where a pod can run.
import type { NodeSelectorTerm } from './objects.js';

export interface DeviceSelector {
  cel?: { expression: string };
}

export interface DeviceClass {
  metadata: { name: string; creationTimestamp?: string };
  spec?: { selectors?: DeviceSelector[]; extendedResourceName?: string };
}

/** One of the fields is set. */
export interface DeviceAttribute {
  int?: number;
  bool?: boolean;
  string?: string;
  version?: string;
}

/** Which nodes can use a device. At most one of the fields is set. */
export interface DeviceReach {
  nodeName?: string;
  nodeSelector?: { nodeSelectorTerms?: NodeSelectorTerm[] };
  allNodes?: boolean;
}

export interface Device extends DeviceReach {
  name: string;
  attributes?: Record<string, DeviceAttribute>;
  capacity?: Record<string, { value?: string }>;
  // These four are behind feature gates. Enough is kept of them to see that they are in use.
  consumesCounters?: { counterSet?: string }[];
  taints?: { effect?: string }[];
  bindingConditions?: string[];
  allowMultipleAllocations?: boolean;
}

export interface ResourceSlice {
  metadata: { name: string };
  spec: DeviceReach & {
    driver: string;
    pool: { name: string; generation?: number; resourceSliceCount?: number };
    perDeviceNodeSelection?: boolean;
    devices?: Device[];
  };
}

/** A request's `exactly`, or one of its `firstAvailable`. */
export interface ExactRequest {
  name?: string;
  deviceClassName?: string;
  selectors?: DeviceSelector[];
  allocationMode?: string;
  count?: number;
  adminAccess?: boolean;
  tolerations?: { key?: string }[];
  capacity?: { requests?: Record<string, string> };
}

export interface DeviceRequest {
  name: string;
  exactly?: ExactRequest;
  firstAvailable?: ExactRequest[];
}

export interface DeviceConstraint {
  requests?: string[];
  matchAttribute?: string;
  distinctAttribute?: string;
}

export interface ClaimSpec {
  devices?: { requests?: DeviceRequest[]; constraints?: DeviceConstraint[] };
}

export interface AllocatedDevice {
  driver: string;
  pool: string;
  device: string;
  adminAccess?: boolean;
}

export interface Allocation {
  devices?: { results?: AllocatedDevice[] };
  nodeSelector?: DeviceReach['nodeSelector'];
}

export interface ResourceClaim {
  metadata: { name: string; namespace?: string; deletionTimestamp?: string };
  /** Left out once the claim is allocated. */
  spec?: ClaimSpec;
  /** Of the consumers only the number is kept. */
  status?: { allocation?: Allocation; reservedFor?: object[] };
}

export interface ResourceClaimTemplate {
  metadata: { name: string; namespace?: string };
  spec?: { spec?: ClaimSpec };
}
