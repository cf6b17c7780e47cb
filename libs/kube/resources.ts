import type { HyperNode, LimitRange, Node, Pod, ResourceQuota } from '#domain/kubernetes.js';
import { nodeMessage, podMessage, type Stored } from './core-messages.js';
import type { MessageDecoder } from './protobuf.js';

/** A collection that can be listed and watched across all namespaces. */
export interface Resource<Item> {
  path: string;
  fieldSelector?: string;
  /** Without it, the collection is read as JSON. */
  protobuf?: MessageDecoder<Item>;
}

export const NODES: Resource<Node & Stored> = { path: '/api/v1/nodes', protobuf: nodeMessage };

export const UNFINISHED_PODS: Resource<Pod & Stored> = {
  path: '/api/v1/pods',
  fieldSelector: 'status.phase!=Succeeded,status.phase!=Failed',
  protobuf: podMessage,
};

export const RESOURCE_QUOTAS: Resource<ResourceQuota & Stored> = { path: '/api/v1/resourcequotas' };
export const LIMIT_RANGES: Resource<LimitRange & Stored> = { path: '/api/v1/limitranges' };

export const HYPER_NODE_API = 'topology.volcano.sh/v1alpha1';
export const HYPER_NODES: Resource<HyperNode & Stored> = { path: `/apis/${HYPER_NODE_API}/hypernodes` };
