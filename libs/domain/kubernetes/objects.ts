// The parts of Kubernetes objects that scheduling depends on.
import type { Quantity } from './quantity.js';

export type Labels = Record<string, string>;
export type ResourceList = Record<string, Quantity>;

export interface Requirement {
  key: string;
  operator: 'In' | 'NotIn' | 'Exists' | 'DoesNotExist' | 'Gt' | 'Lt';
  values?: string[];
}

export interface LabelSelector {
  matchLabels?: Labels;
  matchExpressions?: Requirement[];
}

export interface Taint {
  key: string;
  value?: string;
  effect: string;
}

export interface Node {
  metadata: { name: string; labels?: Labels };
  spec?: { unschedulable?: boolean; taints?: Taint[] };
  status?: {
    capacity?: ResourceList;
    allocatable?: ResourceList;
    conditions?: { type?: string; status?: string }[];
  };
}

export interface ContainerPort {
  hostPort?: number;
  hostIP?: string;
  protocol?: string;
}

export interface Container {
  name?: string;
  restartPolicy?: string;
  resources?: { requests?: ResourceList };
  ports?: ContainerPort[];
}

export interface ContainerStatus {
  name?: string;
  resources?: { requests?: ResourceList };
  allocatedResources?: ResourceList;
}

export interface PodAffinityTerm {
  topologyKey: string;
  labelSelector?: LabelSelector;
  namespaces?: string[];
  namespaceSelector?: LabelSelector;
}

export interface Toleration {
  key?: string;
  operator?: string;
  value?: string;
  effect?: string;
}

export interface NodeSelectorTerm {
  matchExpressions?: Requirement[];
  matchFields?: Requirement[];
}

export interface NodeAffinity {
  requiredDuringSchedulingIgnoredDuringExecution?: { nodeSelectorTerms?: NodeSelectorTerm[] };
}

export interface TemplateTerm extends PodAffinityTerm {
  matchLabelKeys?: string[];
  mismatchLabelKeys?: string[];
}

export interface PodAffinity {
  requiredDuringSchedulingIgnoredDuringExecution?: TemplateTerm[];
  preferredDuringSchedulingIgnoredDuringExecution?: { podAffinityTerm: TemplateTerm }[];
}

export interface SpreadConstraint {
  topologyKey: string;
  maxSkew: number;
  whenUnsatisfiable?: string;
  labelSelector?: LabelSelector;
  matchLabelKeys?: string[];
  minDomains?: number;
  nodeAffinityPolicy?: string;
  nodeTaintsPolicy?: string;
}

export interface Affinity {
  nodeAffinity?: NodeAffinity;
  podAffinity?: PodAffinity;
  podAntiAffinity?: PodAffinity;
}

/** What limits the nodes that a pod may be bound to. */
export interface PodConstraints {
  nodeSelector?: Labels;
  affinity?: Affinity;
  tolerations?: Toleration[];
  topologySpreadConstraints?: SpreadConstraint[];
}

export interface OwnerReference {
  kind: string;
  name: string;
  controller?: boolean;
}

/** Built-in kinds of disk. Only whether one is present is read. */
export type InTreeDisks = Partial<
  Record<'awsElasticBlockStore' | 'gcePersistentDisk' | 'azureDisk' | 'cinder' | 'portworxVolume', object>
>;

export interface Volume extends InTreeDisks {
  name?: string;
  persistentVolumeClaim?: { claimName?: string };
  ephemeral?: object;
}

export interface PodSpec extends PodConstraints {
  nodeName?: string;
  volumes?: Volume[];
  containers?: Container[];
  initContainers?: Container[];
  resources?: { requests?: ResourceList };
  overhead?: ResourceList;
  priority?: number;
  schedulingGates?: { name: string }[];
  resourceClaims?: { name: string; resourceClaimTemplateName?: string }[];
}

export interface Pod {
  metadata?: {
    name?: string;
    namespace?: string;
    labels?: Labels;
    deletionTimestamp?: string;
    ownerReferences?: OwnerReference[];
  };
  spec?: PodSpec;
  status?: {
    phase?: string;
    conditions?: { type?: string; reason?: string; message?: string; lastTransitionTime?: string }[];
    containerStatuses?: ContainerStatus[];
    initContainerStatuses?: ContainerStatus[];
    /** Where an unbound pod has preempted others, and waits for them to go. */
    nominatedNodeName?: string;
    // These two are of the pod-level resources.
    allocatedResources?: ResourceList;
    resources?: { requests?: ResourceList };
  };
}

export interface ResourceQuota {
  metadata: { name: string; namespace?: string };
  spec?: {
    hard?: ResourceList;
    scopes?: string[];
    scopeSelector?: { matchExpressions?: { scopeName: string; operator: string; values?: string[] }[] };
  };
  status?: { hard?: ResourceList; used?: ResourceList };
}

export interface LimitRangeItem {
  type: string;
  default?: ResourceList;
  defaultRequest?: ResourceList;
  min?: ResourceList;
  max?: ResourceList;
  maxLimitRequestRatio?: ResourceList;
}

export interface LimitRange {
  metadata: { name: string; namespace?: string };
  spec?: { limits?: LimitRangeItem[] };
}

export interface HyperNodeMember {
  /** "Node" or "HyperNode". */
  type: string;
  selector?: {
    exactMatch?: { name: string };
    regexMatch?: { pattern: string };
    labelMatch?: LabelSelector;
  };
}

/** Volcano's topology.volcano.sh/v1alpha1 HyperNode. */
export interface HyperNode {
  metadata: { name: string };
  spec?: { tier?: number; tierName?: string; members?: HyperNodeMember[] };
}

/** The kinds that an API server serves in one group and version, as in Karmada's cluster status. */
export interface ApiEnablement {
  groupVersion: string;
  resources: { name: string; kind: string }[];
}
