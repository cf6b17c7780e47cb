// Pods that are not bound yet, counted as bound on the nodes that kube-scheduler would most likely give them.
import type { ClusterState } from '../cluster/cluster-state.js';
import type { PodInfo } from '../cluster/pod-info.js';
import type { Admitted } from './admission/admitted.js';
import { BindingRun } from './counting/binding-run.js';
import { foldLimits } from './counting/domain-limits.js';
import type { FeasibleNodes } from './feasible-nodes.js';
import type { Cycle } from './filters/filter.js';
import { bestNodes, leastAllocatedScores } from './least-allocated.js';

/** Replicas by slot. */
export type NodeCounts = Map<number, number>;

export function podInfoOf({ podSet, resources, volumes, devices }: Admitted): PodInfo {
  const { namespace, labels, hostPorts, antiAffinity } = podSet;
  return {
    namespace,
    labels,
    hostPorts,
    antiAffinity,
    terminating: false,
    requests: resources.requests,
    volumes,
    devices,
  };
}

export function sumOf(counts: NodeCounts): number {
  let sum = 0;
  for (const count of counts.values()) sum += count;
  return sum;
}

/** Spreads up to `count` replicas over the least allocated of the cycle's nodes. */
export function chooseNodes({ state, resources, feasible, limits }: Cycle, count: number): NodeCounts {
  const binding = foldLimits(feasible, limits);
  const scores = leastAllocatedScores(state, resources.requests);
  if (binding.length === 0) return spreadOut(feasible, scores, count);
  const order = bestNodes(feasible.open(), scores);
  const { placed } = new BindingRun(feasible.replicas, binding, new Int32Array(order), count);
  return new Map(order.filter((node) => placed[node]! > 0).map((node) => [node, placed[node]!]));
}

function spreadOut(feasible: FeasibleNodes, scores: Float64Array, count: number): NodeCounts {
  const counts: NodeCounts = new Map();
  let open = bestNodes(feasible.open(), scores, count);
  for (let left = count; left > 0 && open.length > 0;) {
    open = open.slice(0, left);
    const share = Math.floor(left / open.length);
    open = open.filter((node) => {
      const before = counts.get(node) ?? 0;
      const after = Math.min(before + share, feasible.replicas[node]!);
      counts.set(node, after);
      left -= after - before;
      return after < feasible.replicas[node]!;
    });
  }
  return counts;
}

export function assumeOn(state: ClusterState, pod: PodInfo, counts: NodeCounts): void {
  for (const [node, count] of counts) state.assume(pod, node, count);
}
