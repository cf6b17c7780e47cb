import type { HyperNode, LimitRange, Node, ResourceQuota } from '#domain/kubernetes.js';
import { decodeNode, decodePod, type Stored, type StoredPod } from './core-messages.js';

/** A collection that can be listed and watched across all namespaces. */
export interface Resource<Item> {
  path: string;
  fieldSelector?: string;
  /** Without it, the collection is read as JSON. */
  protobuf?: (encoded: Buffer) => Item;
}

export const NODES: Resource<Node & Stored> = { path: '/api/v1/nodes', protobuf: decodeNode };

export const UNFINISHED_PODS: Resource<StoredPod> = {
  path: '/api/v1/pods',
  fieldSelector: 'status.phase!=Succeeded,status.phase!=Failed',
  protobuf: decodePod,
};

export const RESOURCE_QUOTAS: Resource<ResourceQuota & Stored> = { path: '/api/v1/resourcequotas' };
export const LIMIT_RANGES: Resource<LimitRange & Stored> = { path: '/api/v1/limitranges' };

export const HYPER_NODE_API = 'topology.volcano.sh/v1alpha1';
export const HYPER_NODES: Resource<HyperNode & Stored> = { path: `/apis/${HYPER_NODE_API}/hypernodes` };
