// A pending pod that has preempted others is nominated to their node, and holds its room there until it is bound.
import type { ClusterState } from '../cluster/cluster-state.js';
import { isBelow } from '../cluster/pod-priorities.js';
import type { PodInfo } from '../cluster/pod-info.js';
import type { Admitted } from './admission/admitted.js';

export interface Nomination {
  pod: PodInfo;
  node: number;
  count: number;
}

const NONE: readonly Nomination[] = [];

/** Those that a pod of this priority has to respect: all that are not below it, and all if it is not known. */
export function nominationsAgainst(
  { priorities, nodes }: ClusterState,
  priority = -Infinity,
): readonly Nomination[] {
  if (priorities.nominated.size === 0) return NONE;
  return [...priorities.nominated].flatMap(([pod, count]) => {
    const node = nodes.find(pod.nominatedNodeName!);
    return node === undefined || isBelow(pod, priority) ? [] : [{ pod, node, count }];
  });
}

/**
 * The state with their requests taken from their nodes: a fork, or the same state if there are none. Their ports and
 * labels bear on those nodes alone, unlike a bound pod's, and are left to the `nominatedPods` filter.
 */
export function withNominatedPods(state: ClusterState, priority: number | undefined): ClusterState {
  const nominations = nominationsAgainst(state, priority);
  if (nominations.length === 0) return state;
  const fork = state.fork();
  for (const { pod, node, count } of nominations)
    fork.charge(node, new Map(Array.from(pod.requests, ([name, each]) => [name, each * BigInt(count)])));
  return fork;
}

/** The state as the scheduler sees it for these pods. The kubelet knows nothing of nominated pods. */
export function stateFor(state: ClusterState, { podSet, priority }: Admitted): ClusterState {
  return podSet.bypassesScheduler ? state : withNominatedPods(state, priority);
}
