// Which of the pods that could be evicted bear on a pod set by more than their requests.
import type { ClusterState } from '../../cluster/cluster-state.js';
import type { PodsOnNodes } from '../../cluster/existing-pods.js';
import type { NodeSet } from '../../cluster/node-set.js';
import { isBelow } from '../../cluster/pod-priorities.js';
import type { PodSet } from '../../workload/pod-set.js';
import { sharesHostPort } from '../filters/host-ports.js';
import { neighbours, nodesIn } from '../filters/pod-affinity.js';
import { avoiding, AVOIDS_ON, selectedBy } from '../filters/pod-queries.js';
import { evictable, withoutLowerPriority } from './lower-priority.js';

/** Pods that keep the replicas out of their topology domain, or without a key off their node. */
export interface Conflict extends PodsOnNodes {
  topologyKey?: string;
}

/** By a host port, or by anti-affinity in either direction. */
export function evictableConflicts(state: ClusterState, priority: number, podSet: PodSet): Conflict[] {
  const theirs = avoiding(podSet);
  return [
    ...evictableOnPorts(state, priority, podSet),
    ...podSet.antiAffinity.flatMap((term) =>
      evictable(state, priority, selectedBy(term)).map((each) => ({
        ...each,
        topologyKey: term.topologyKey,
      })),
    ),
    ...evictable(state, priority, theirs).flatMap((each) =>
      theirs
        .headingsOf(each.pod)
        .filter((heading) => heading.startsWith(AVOIDS_ON))
        .map((heading) => ({ ...each, topologyKey: heading.slice(AVOIDS_ON.length) })),
    ),
  ];
}

export function evictableOnPorts({ pods }: ClusterState, priority: number, podSet: PodSet): PodsOnNodes[] {
  const users = new Set(podSet.hostPorts.flatMap(({ hostPort }) => pods.usingHostPort(hostPort!)));
  return [...users].filter(({ pod }) => isBelow(pod, priority) && sharesHostPort(podSet, pod));
}

/** Whether no two nodes share a value of the label, as with hostnames. */
export function isPerNode(nodes: NodeSet, topologyKey: string): boolean {
  const { codes, distinct } = nodes.label(topologyKey);
  return distinct === nodes.size || distinct === codes.reduce((sum, code) => sum + Number(code >= 0), 0);
}

/** Whether evictions could leave a topology domain without the pods that the replicas seek. */
export function seeksEvictable(state: ClusterState, priority: number, { affinity }: PodSet): boolean {
  if (affinity.length === 0) return false;
  const query = selectedBy(affinity);
  if (evictable(state, priority, query).length === 0) return false;
  const all = nodesIn(state.pods.count(query));
  const staying = nodesIn(withoutLowerPriority(state, priority).pods.count(query));
  return affinity.some(({ topologyKey }) => {
    const after = neighbours(state.nodes, topologyKey, staying);
    return neighbours(state.nodes, topologyKey, all).some((isNear, node) => isNear !== after[node]);
  });
}

export function spreadsAmongEvictable(state: ClusterState, priority: number, { spread }: PodSet): boolean {
  return spread.some((constraint) =>
    evictable(state, priority, selectedBy(constraint)).some(({ pod }) => !pod.terminating),
  );
}

/** Whether an eviction can only make room, and only on its own node. Then `withoutLowerPriority` is exact. */
export function isNodeByNode(state: ClusterState, priority: number, podSet: PodSet): boolean {
  if (seeksEvictable(state, priority, podSet) || spreadsAmongEvictable(state, priority, podSet)) return false;
  const keys = new Set(evictableConflicts(state, priority, podSet).map(({ topologyKey }) => topologyKey));
  return [...keys].every((key) => key === undefined || isPerNode(state.nodes, key));
}
