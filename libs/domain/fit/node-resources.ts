import type { Amounts } from '../pod-requests.js';
import type { Occupancy } from './occupancy.js';
import { RESOURCES, type Room } from './room.js';

/** Lowers each node to the replicas that its free resources and pod slots hold. */
export function filterResources({ perNode, causes }: Room, occupancy: Occupancy, requests: Amounts): void {
  for (const [resource, amount] of requests) {
    const free = occupancy.available(resource);
    const each = Number(amount);
    for (let node = 0; node < perNode.length; node++) {
      const most = perNode[node]!;
      if (most === 0) continue;
      const fitting =
        free[node]! <= Number.MAX_SAFE_INTEGER
          ? Math.floor(free[node]! / each)
          : Math.min(Number(occupancy.exactlyAvailable(node, resource) / amount), Number.MAX_SAFE_INTEGER);
      if (fitting >= most) continue;
      perNode[node] = fitting;
      causes[node] = RESOURCES;
    }
  }
}

/** For each resource, the nodes that it runs out on. As with kube-scheduler, one node can lack several. */
export function shortages(
  { perNode, causes }: Room,
  occupancy: Occupancy,
  requests: Amounts,
): [reason: string, nodes: number][] {
  return Array.from(requests, ([resource, amount]) => {
    const free = occupancy.available(resource);
    const each = Number(amount);
    let nodes = 0;
    for (let node = 0; node < perNode.length; node++) {
      if (causes[node] === RESOURCES && free[node]! < (perNode[node]! + 1) * each) nodes++;
    }
    return [
      resource === 'pods' ? 'insufficient pod slots (too many pods)' : `insufficient ${resource}`,
      nodes,
    ];
  });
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
