import type { ClusterState } from '../../cluster/cluster-state.js';
import { podInfoOf } from '../assume.js';
import { nextChoices } from '../counting/domain-limits.js';
import type { Scratch } from '../feasible-nodes.js';
import type { PodSetRequest } from '../filters/filter.js';
import { runFilters } from '../filters/filters.js';

/** Node visits. A run of the filters costs as much as 500 of them before it has visited any. */
const [MAX_VISITS, VISITS_PER_RUN] = [300_000, 500];

/** Whether all the pods are bound whichever pod and node kube-scheduler picks next. False if there are too many ways to try. */
export function bindsInEveryOrder(
  base: ClusterState,
  requests: readonly PodSetRequest[],
  scratch: Scratch,
): boolean {
  const state = base.fork();
  const pods = requests.map(podInfoOf);
  /** For each pod set, the nodes of its bound pods. */
  const bound = requests.map((): number[] => []);
  const tried = new Set<string>();
  let visits = 0;

  const alwaysEnds = (): boolean => {
    const key = bound.map((nodes) => nodes.toSorted().join()).join(' ');
    if (tried.has(key)) return true;
    tried.add(key);
    let [isWaiting, isStuck] = [false, true];
    for (const [index, request] of requests.entries()) {
      if (bound[index]!.length === request.podSet.count) continue;
      isWaiting = true;
      if ((visits += VISITS_PER_RUN + state.nodes.slotCount) > MAX_VISITS) return false;
      const { feasible, limits, firstReplicaChose } = runFilters(state, request, scratch);
      if (firstReplicaChose) return false;
      const choices = nextChoices(feasible, limits);
      for (const node of choices) {
        isStuck = false;
        state.assume(pods[index]!, node);
        bound[index]!.push(node);
        if (!alwaysEnds()) return false;
        state.removePod(pods[index]!, bound[index]!.pop()!);
      }
    }
    return !(isWaiting && isStuck);
  };
  return alwaysEnds();
}
