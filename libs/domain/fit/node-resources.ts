import type { Amounts } from '../pod-requests.js';
import type { Occupancy } from './occupancy.js';
import type { Room } from './room.js';

/** For each of the nodes, the replicas that its free resources and pod slots hold. */
export function resourceRoom(nodes: Int32Array, occupancy: Occupancy, requests: Amounts): Float64Array {
  const perNode = new Float64Array(occupancy.nodes.size);
  for (let index = 0; index < nodes.length; index++) perNode[nodes[index]!] = Number.MAX_SAFE_INTEGER;
  for (const [resource, amount] of requests) {
    if (occupancy.nodes.allocatable.get(resource)?.isSmall !== false) {
      divide(nodes, occupancy.available(resource), Number(amount), perNode);
      continue;
    }
    for (const node of nodes) {
      perNode[node] = Math.min(perNode[node]!, Number(occupancy.exactlyAvailable(node, resource) / amount));
    }
  }
  return perNode;
}

// These two loops are most of a fit's time. They use arithmetic where a branch would be mispredicted.

function divide(nodes: Int32Array, free: Float64Array, each: number, perNode: Float64Array): void {
  for (let index = 0; index < nodes.length; index++) {
    const node = nodes[index]!;
    const over = perNode[node]! - Math.floor(free[node]! / each);
    perNode[node]! -= over * +(over > 0);
  }
}

function countShort(nodes: Int32Array, perNode: Float64Array, free: Float64Array, each: number): number {
  let short = 0;
  for (let index = 0; index < nodes.length; index++) {
    const node = nodes[index]!;
    short += +(free[node]! < (perNode[node]! + 1) * each);
  }
  return short;
}

/** For each resource, the nodes that it runs out on. As with kube-scheduler, one node can lack several. */
export function shortages(
  room: Room,
  occupancy: Occupancy,
  requests: Amounts,
): [reason: string, nodes: number][] {
  const nodes = room.limitedByResources();
  return Array.from(requests, ([resource, amount]) => [
    resource === 'pods' ? 'insufficient pod slots (too many pods)' : `insufficient ${resource}`,
    countShort(nodes, room.perNode, occupancy.available(resource), Number(amount)),
  ]);
}

/** kube-scheduler's LeastAllocated score: the share of CPU and memory left after one more replica. */
export function emptiness(occupancy: Occupancy, requests: Amounts): Float64Array {
  const scores = new Float64Array(occupancy.nodes.size);
  for (const resource of ['cpu', 'memory']) {
    const allocatable = occupancy.nodes.allocatable.get(resource);
    if (!allocatable) continue;
    const { nodes, numbers } = allocatable;
    const free = occupancy.available(resource);
    const each = Number(requests.get(resource) ?? 0n);
    for (let index = 0; index < nodes.length; index++) {
      const node = nodes[index]!;
      scores[node]! += (free[node]! - each) / (numbers[index]! || 1);
    }
  }
  return scores;
}
