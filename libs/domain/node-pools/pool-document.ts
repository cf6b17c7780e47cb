import type { ClusterState } from '../cluster/cluster-state.js';
import { labelOf, type NodeInfo } from '../cluster/node-info.js';
import { ZONE } from '../kubernetes/node-labels.js';
import type { ResourceList, Taint } from '../kubernetes/objects.js';
import { addAmounts, type Amounts, formatAmounts } from '../kubernetes/pod-requests.js';
import { atLeastZero } from '../kubernetes/quantity.js';
import { daemonPodsOn } from './daemon-pods.js';
import { isAtLimit, type NodePool, nodesWithin } from './node-pool.js';

interface ShapeDocument {
  like?: string;
  zone?: string;
  taints: Taint[];
  allocatable: ResourceList;
  available?: ResourceList;
  maxNewNodes?: number;
}

export interface PoolDocument extends Pick<
  NodePool,
  'name' | 'source' | 'maxNodes' | 'limits' | 'onTheirWay'
> {
  nodes: number;
  maxNewNodes?: number;
  shapes: ShapeDocument[];
  reasons: string[];
}

/** A pool as the API shows it. */
export function poolDocument(pool: NodePool, state: ClusterState): PoolDocument {
  const { name, source, size, onTheirWay, maxNodes, limits, paused, notes } = pool;
  const shapes = pool.shapes.map((shape) => shapeDocument(pool, shape, state));
  const counts = shapes.map(({ maxNewNodes = Infinity }) => maxNewNodes);
  const withoutShape = limits || maxNodes === undefined ? Infinity : maxNodes - size;
  const most = paused || isAtLimit(pool) ? 0 : counts.length > 0 ? Math.max(...counts) : withoutShape;
  const isUnlimited = shapes.length > 0 ? most === Infinity : !limits && maxNodes === undefined;
  return {
    name,
    source,
    nodes: size,
    onTheirWay,
    maxNodes,
    limits,
    maxNewNodes: most === Infinity ? undefined : most,
    shapes,
    reasons: [
      ...(paused
        ? [paused]
        : most === 0
          ? [isAtLimit(pool) ? 'it is at its limit' : 'its limits leave no room for a node like those it has']
          : []),
      ...(shapes.length === 0
        ? ['the shape of its nodes is not known: it has no live node and no template']
        : []),
      ...(isUnlimited ? ['it has no known limit'] : []),
      ...notes,
    ],
  };
}

function shapeDocument(
  { allowances, paused }: NodePool,
  shape: NodeInfo,
  state: ClusterState,
): ShapeDocument {
  const free: Amounts = new Map(shape.allocatable);
  for (const { requests } of daemonPodsOn(shape, state)) addAmounts(free, requests, -1);
  const available = [...shape.allocatable.keys()].map((name): [string, bigint] => [
    name,
    atLeastZero(free.get(name)!),
  ]);
  const nodes = paused ? 0 : allowances.reduce((sum, allowance) => sum + nodesWithin(allowance, shape), 0);
  return {
    like: shape.copyOf,
    zone: labelOf(shape, ZONE),
    taints: shape.taints ?? [],
    allocatable: formatAmounts(shape.allocatable),
    available: state.knows('podOwner') ? formatAmounts(new Map(available)) : undefined,
    maxNewNodes: nodes === Infinity ? undefined : nodes,
  };
}
