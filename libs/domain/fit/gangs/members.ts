import type { ClusterState } from '../../cluster/cluster-state.js';
import { hasNewSharedClaim } from '../admission/admitted.js';
import { countUnderLimit, type DomainLimit, foldLimits } from '../counting/domain-limits.js';
import type { Scratch } from '../feasible-nodes.js';
import type { PodSetRequest } from '../filters/filter.js';
import { runFilters } from '../filters/filters.js';
import { isCoupled, relaxed, selects } from './coupling.js';

/** One of a gang's pod sets, with the room that it has while no pod of the gang is placed. */
export interface Member {
  /** Its position among the gang's members. */
  index: number;
  request: PodSetRequest;
  /** Its pods in one copy. */
  count: number;
  /** By slot: the most replicas that the node could take. */
  alone: Float64Array;
  /** The most that the nodes could take together. */
  total: number;
  /** The rules that its replicas count towards, where `alone` does not settle them. */
  limits: DomainLimit[];
  isCoupled: boolean;
  /** It has an affinity to another member, which has to be placed first. */
  follows: boolean;
  /** Its room depends on which of several topology domains the first replica chooses. */
  firstReplicaChose: boolean;
}

export interface Gang {
  state: ClusterState;
  members: Member[];
  scratch: Scratch;
}

export function gangOf(
  state: ClusterState,
  requests: readonly PodSetRequest[],
  scratch: Scratch,
  notEvaluated: Set<string>,
): Gang {
  const podSets = requests.map(({ podSet }) => podSet);
  const members = requests.map((request, index): Member => {
    const { podSet } = request;
    const coupled = isCoupled(request, requests);
    const loose = coupled ? { ...request, podSet: relaxed(podSet, podSets) } : request;
    let cycle = runFilters(state, loose, scratch);
    const { firstReplicaChose } = cycle;
    for (const note of cycle.notEvaluated) notEvaluated.add(note);
    // Another pod set may come first, and take the claims elsewhere.
    if (hasNewSharedClaim(request)) cycle = runFilters(state, { ...loose, leavesClaimsOpen: true }, scratch);
    const { feasible } = cycle;
    const limits = foldLimits(feasible, cycle.limits);
    return {
      index,
      request,
      count: podSet.count,
      alone: feasible.copyOfReplicas(),
      total: Math.min(feasible.total(), ...limits.map((limit) => countUnderLimit(feasible, limit))),
      limits,
      isCoupled: coupled,
      follows: podSets.some((other) => other !== podSet && selects(podSet.affinity, other)),
      firstReplicaChose,
    };
  });
  return { state, members, scratch };
}

/** Whether a number for each node, and the resources that the others take, say all about where it fits. */
export function isPlain({ limits, isCoupled, firstReplicaChose }: Member): boolean {
  return limits.length === 0 && !isCoupled && !firstReplicaChose;
}
