// What autoscalers publish about the nodes that they may add.
import type { Labels, ResourceList, Taint } from './objects.js';

/** Its operators are those of a node selector, and `Gte` and `Lte`. */
export interface KarpenterRequirement {
  key: string;
  operator: string;
  values?: string[];
}

/** Karpenter's karpenter.sh/v1 NodePool. */
export interface KarpenterPool {
  metadata: { name: string; deletionTimestamp?: string };
  spec?: {
    /** On the nodes' capacity together. */
    limits?: ResourceList;
    /** Makes it a pool of this fixed size. */
    replicas?: number;
    template?: {
      metadata?: { labels?: Labels };
      spec?: { requirements?: KarpenterRequirement[]; taints?: Taint[]; startupTaints?: Taint[] };
    };
  };
  status?: {
    /** The capacity of its nodes, those being launched included, and their number as `nodes`. */
    resources?: ResourceList;
    conditions?: { type?: string; status?: string; reason?: string }[];
  };
}

/** One of cluster-autoscaler's node groups. A figure that its status lacks is absent. */
export interface AutoscalerGroup {
  name: string;
  maxSize?: number;
  /** How many nodes the cloud has been asked for. */
  target?: number;
  registered?: number;
  /** NoActivity, InProgress, Backoff or Unhealthy. */
  scaleUp?: string;
  errorCode?: string;
}

/** What is read from cluster-autoscaler's status ConfigMap. */
export interface AutoscalerStatus {
  metadata: { name: string; namespace?: string };
  /** Rounded down, since the ConfigMap is rewritten every 10 s. */
  updatedAt?: string;
  nodeGroups?: AutoscalerGroup[];
  /** Why it says nothing of the node groups. */
  unreadable?: string;
}
