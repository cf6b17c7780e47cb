// A pod as its author wrote it, before an API server has applied any default.
import type { Namespace, PriorityClass, RuntimeClass } from '../kubernetes/class-objects.js';
import type {
  Affinity,
  ContainerPort,
  Labels,
  ResourceList,
  SpreadConstraint,
  Toleration,
} from '../kubernetes/objects.js';
import type { PodResourceClaim } from './device-claims.js';
import type { GivenStorage, TemplateVolume } from './volumes.js';

export interface Resources {
  requests?: ResourceList;
  limits?: ResourceList;
}

export interface TemplateContainer {
  name?: string;
  restartPolicy?: string;
  resources?: Resources;
  ports?: (ContainerPort & { containerPort?: number })[];
}

/** The part of a pod's spec that decides what it requests and is charged. */
export interface PodResources {
  containers: TemplateContainer[];
  initContainers?: TemplateContainer[];
  resources?: Resources;
  overhead?: ResourceList;
  /** What the API server refuses in the rest of the spec. A LimitRange changes the amounts, and mends none of it. */
  specFaults?: string[];
}

export interface TemplateSpec extends PodResources {
  nodeName?: string;
  nodeSelector?: Labels;
  affinity?: Affinity;
  tolerations?: Toleration[];
  topologySpreadConstraints?: SpreadConstraint[];
  hostNetwork?: boolean;
  activeDeadlineSeconds?: number;
  priority?: number;
  preemptionPolicy?: string;
  priorityClassName?: string;
  runtimeClassName?: string;
  schedulerName?: string;
  schedulingGates?: { name: string }[];
  resourceClaims?: PodResourceClaim[];
  volumes?: TemplateVolume[];
}

/** A pod set as an answer shows it. */
export interface CountedPodSet {
  name: string;
  count: number;
  /** Of one pod, before any cluster's LimitRanges have added their defaults. */
  requests: ResourceList;
}

/** A pod template with what its manifest adds. Plain JSON, so it can be stored. */
export interface WorkloadTemplate {
  kind?: string;
  name?: string;
  namespace?: string;
  labels?: Labels;
  spec: TemplateSpec;
  // These four were given beside the workload.
  namespaces?: Namespace[];
  runtimeClass?: RuntimeClass;
  priorityClass?: PriorityClass;
  givenStorage?: GivenStorage;
  /** Its one container stands for the sum of the real ones, whose own amounts are not known. */
  isSummed?: boolean;
  /** What the manifest asks for outside `spec`, such as a sidecar to be injected. */
  notEvaluated?: string[];
  /** What a reservation shows of its workload. Those that an earlier release stored lack it. */
  podSets?: CountedPodSet[];
}
