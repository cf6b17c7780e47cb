// kube-scheduler tries a node twice, with its nominated pods and without, and a pod has to pass both times. So a
// nominated pod bears on no other node, can break anti-affinity and spread, and never satisfies affinity.
import type { ClusterState } from '../../cluster/cluster-state.js';
import { getOrCreate } from '../../lookup.js';
import type { PodSet } from '../../workload/pod-set.js';
import { nominationsAgainst } from '../nominated-pods.js';
import { isForOnePod } from '../../storage/pod-volumes.js';
import type { Filter } from './filter.js';
import { sharesHostPort } from './host-ports.js';
import { avoiding, AVOIDS_ON, DEPENDS_ON } from './pod-queries.js';

export const NOMINATED_IN_SPREAD =
  'nominated pods count in the topology spread, so their nodes are left out; more may fit';

/** Closes a node for its nominated pods' host ports and anti-affinity. Their requests are in the state. */
export const nominatedPods: Filter = ({ state, podSet, priority, volumes, feasible, notEvaluated }) => {
  const nominations = nominationsAgainst(state, priority);
  if (nominations.length === 0 || podSet.bypassesScheduler) return;
  if (volumes?.claims.some(isForOnePod))
    notEvaluated.add('whether a nominated pod will take a ReadWriteOncePod claim');
  const theirs = avoiding(podSet);
  for (const { pod, node } of nominations) {
    const keys = podSet.antiAffinity
      .filter(({ selector }) => selector.selects(pod))
      .map((term) => term.topologyKey);
    for (const heading of theirs.headingsOf(pod)) {
      if (heading.startsWith(DEPENDS_ON)) notEvaluated.add(`a nominated pod's anti-affinity ${heading}`);
      else keys.push(heading.slice(AVOIDS_ON.length));
    }
    if (sharesHostPort(podSet, pod))
      feasible.cap(node, 0, feasible.cause('a nominated pod needs its host port'));
    if (keys.some((key) => state.nodes.label(key).codes[node]! >= 0))
      feasible.cap(node, 0, feasible.cause('anti-affinity with a nominated pod'));
  }
};

/** A domain limit cannot say that one node sees more pods in its domain than the others do. A `SchedulerRun` can. */
export const nominatedSpread: Filter = ({ state, podSet, priority, feasible, notEvaluated }) => {
  for (const constraint of podSet.spread) {
    for (const node of nominatedInSpread(state, priority, constraint).keys()) {
      if (feasible.replicas[node] === 0) continue;
      feasible.cap(node, 0, feasible.cause('a nominated pod counts in the topology spread'));
      notEvaluated.add(NOMINATED_IN_SPREAD);
    }
  }
};

/** By slot, the nominated pods that a spread constraint selects. */
export function nominatedInSpread(
  state: ClusterState,
  priority: number | undefined,
  { selector }: PodSet['spread'][number],
): Map<number, number> {
  const counts = new Map<number, number>();
  for (const { pod, node, count } of nominationsAgainst(state, priority))
    if (selector.selects(pod)) counts.set(node, count + getOrCreate(counts, node, () => 0));
  return counts;
}
