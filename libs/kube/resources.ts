import type { HyperNode, LimitRange, Node, ResourceQuota } from '#domain/kubernetes/objects.js';
import { decodeNode, decodePod, type Stored, type StoredPod } from './core-messages.js';

/** A collection that can be listed and watched across all namespaces. */
export interface Resource<Item> {
  path: string;
  fieldSelector?: string;
  /** 500 by default. */
  largestPage?: number;
  /** Without it, the collection is read as JSON. */
  protobuf?: (encoded: Buffer) => Item;
}

/** Protobuf is decoded as it arrives, so a large page costs no memory here. */
const STREAMED_PAGE = 20_000;

export const NODES: Resource<Node & Stored> = {
  path: '/api/v1/nodes',
  protobuf: decodeNode,
  largestPage: STREAMED_PAGE,
};

export const UNFINISHED_PODS: Resource<StoredPod> = {
  path: '/api/v1/pods',
  fieldSelector: 'status.phase!=Succeeded,status.phase!=Failed',
  protobuf: decodePod,
  largestPage: STREAMED_PAGE,
};

export const RESOURCE_QUOTAS: Resource<ResourceQuota & Stored> = { path: '/api/v1/resourcequotas' };
export const LIMIT_RANGES: Resource<LimitRange & Stored> = { path: '/api/v1/limitranges' };

export const HYPER_NODE_API = 'topology.volcano.sh/v1alpha1';
export const HYPER_NODES: Resource<HyperNode & Stored> = { path: `/apis/${HYPER_NODE_API}/hypernodes` };
