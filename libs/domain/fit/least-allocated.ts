import type { ClusterState } from '../cluster/cluster-state.js';
import type { Amounts } from '../kubernetes/pod-requests.js';

/** kube-scheduler's LeastAllocated score, by slot: the share of CPU and memory left after one more replica. */
export function leastAllocatedScores(state: ClusterState, requests: Amounts): Float64Array {
  const scores = new Float64Array(state.nodes.slotCount);
  for (const resource of ['cpu', 'memory']) {
    const { amounts } = state.nodes.allocatable(resource);
    const free = state.free(resource);
    const each = Number(requests.get(resource) ?? 0n);
    for (let node = 0; node < scores.length; node++) {
      if (amounts[node]! > 0) scores[node]! += (Math.max(0, free[node]!) - each) / amounts[node]!;
    }
  }
  return scores;
}

/** The `count` nodes with the best scores, in that order. Equals keep the order that they came in. */
export function bestNodes(nodes: Iterable<number>, scores: Float64Array, count = Infinity): number[] {
  const best = (some: number[]): number[] => some.sort((a, b) => scores[b]! - scores[a]!).slice(0, count);
  let kept: number[] = [];
  let bar = -Infinity;
  // A few are picked from many without sorting them all.
  for (const node of nodes) {
    if (scores[node]! <= bar || kept.push(node) < 2 * count) continue;
    kept = best(kept);
    bar = scores[kept.at(-1)!]!;
  }
  return best(kept);
}
