import type { Amounts } from '../../kubernetes/pod-requests.js';
import type { Occupancy } from '../occupancy.js';
import type { Room } from '../room.js';

type PodRequests = [free: Float64Array, each: number];
type Three<T> = [T, T, T];

/** Most pods ask for CPU, memory and a pod slot, so the loops take three resources in one pass. */
function inThrees<T>(items: T[]): Three<T>[] {
  const threes: Three<T>[] = [];
  for (let at = 0; at < items.length; at += 3) {
    threes.push([items[at]!, items[at + 1] ?? items[at]!, items[at + 2] ?? items[at]!]);
  }
  return threes;
}

/** Fills in, for each of the nodes, the replicas that its free resources and pod slots hold. */
export function resourceRoom(
  nodes: Int32Array,
  occupancy: Occupancy,
  requests: Amounts,
  perNode: Float64Array,
): Float64Array {
  const isLarge = (resource: string): boolean => occupancy.nodes.allocatable.get(resource)?.isSmall === false;
  const demands = [...requests]
    .filter(([resource]) => !isLarge(resource))
    .map(([resource, amount]): PodRequests => [occupancy.available(resource), Number(amount)]);
  if (demands.length === 0) for (const node of nodes) perNode[node] = Number.MAX_SAFE_INTEGER;
  inThrees(demands).forEach((three, index) => divide(nodes, three, perNode, index === 0));

  for (const [resource, amount] of requests) {
    if (!isLarge(resource)) continue;
    for (const node of nodes) {
      perNode[node] = Math.min(perNode[node]!, Number(occupancy.exactlyAvailable(node, resource) / amount));
    }
  }
  return perNode;
}

// These two loops are most of a fit's time. They use arithmetic where a branch would be mispredicted.

function divide(
  nodes: Int32Array,
  demands: Three<PodRequests>,
  perNode: Float64Array,
  isFirst: boolean,
): void {
  const [[freeA, eachA], [freeB, eachB], [freeC, eachC]] = demands;
  for (let index = 0; index < nodes.length; index++) {
    const node = nodes[index]!;
    const most = least(
      least(Math.floor(freeA[node]! / eachA), Math.floor(freeB[node]! / eachB)),
      Math.floor(freeC[node]! / eachC),
    );
    perNode[node] = isFirst ? most : least(most, perNode[node]!);
  }
}

/** Of two whole numbers below 2^53. */
function least(a: number, b: number): number {
  const gap = a - b;
  return a - (gap + Math.abs(gap)) * 0.5;
}

function countShort(nodes: Int32Array, demands: Three<PodRequests>, perNode: Float64Array): Three<number> {
  const [[freeA, eachA], [freeB, eachB], [freeC, eachC]] = demands;
  let [shortA, shortB, shortC] = [0, 0, 0];
  for (let index = 0; index < nodes.length; index++) {
    const node = nodes[index]!;
    const wanted = perNode[node]! + 1;
    shortA += +(freeA[node]! < wanted * eachA);
    shortB += +(freeB[node]! < wanted * eachB);
    shortC += +(freeC[node]! < wanted * eachC);
  }
  return [shortA, shortB, shortC];
}

/** For each resource, the nodes that it runs out on. As with kube-scheduler, one node can lack several. */
export function shortages(
  room: Room,
  occupancy: Occupancy,
  requests: Amounts,
): [reason: string, nodes: number][] {
  const nodes = room.limitedByResources();
  const demands = Array.from(requests, ([resource, amount]): PodRequests => [
    occupancy.available(resource),
    Number(amount),
  ]);
  const counts = inThrees(demands).flatMap((three) => countShort(nodes, three, room.perNode));
  return Array.from(requests.keys(), (resource, index) => [
    resource === 'pods' ? 'insufficient pod slots (too many pods)' : `insufficient ${resource}`,
    counts[index]!,
  ]);
}

/** kube-scheduler's LeastAllocated score: the share of CPU and memory left after one more replica. */
export function leastAllocatedScores(occupancy: Occupancy, requests: Amounts): Float64Array {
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
