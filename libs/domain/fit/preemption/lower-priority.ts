// The pods that a pod of some priority could evict, and the cluster without them.
import { ClusterState } from '../../cluster/cluster-state.js';
import { ExistingPods, type PodsOnNodes } from '../../cluster/existing-pods.js';
import type { PodCensus, PodQuery } from '../../cluster/pod-census.js';
import type { ReadonlyPodCounts } from '../../cluster/pod-counts.js';
import type { PodInfo } from '../../cluster/pod-info.js';
import { isBelow } from '../../cluster/pod-priorities.js';
import type { RequestedAmounts } from '../../cluster/requested-amounts.js';
import { getOrCreate } from '../../lookup.js';

/** A layer with no pods of its own, which hides those below a priority. */
class PodsNotBelow extends ExistingPods {
  constructor(
    private readonly state: ClusterState,
    private readonly priority: number,
  ) {
    super(state.pods);
  }

  override countsOf(pod: PodInfo): ReadonlyPodCounts | undefined {
    return isBelow(pod, this.priority) ? undefined : super.countsOf(pod);
  }

  override count(query: PodQuery): PodCensus {
    const all = this.state.pods.count(query);
    const hidden = evictable(this.state, this.priority, query);
    if (hidden.length === 0) return all;
    const census = all.copy();
    for (const { pod, counts } of hidden) census.addAll(query.headingsOf(pod), counts, -1);
    return census;
  }

  protected override collect<Found extends PodsOnNodes>(find: (layer: ExistingPods) => Found[]): Found[] {
    return super.collect(find).filter(({ pod }) => !isBelow(pod, this.priority));
  }
}

/** The pods below the priority that the query counts. */
export function evictable({ priorities }: ClusterState, priority: number, query: PodQuery): PodsOnNodes[] {
  return query
    .candidatesIn(priorities.pods)
    .filter(({ pod }) => isBelow(pod, priority) && query.headingsOf(pod).length > 0);
}

/** A fork follows its parent's changes, and one that is kept need not work out its free amounts for every fit. */
const forks = new WeakMap<RequestedAmounts, WeakMap<ClusterState, ClusterState>>();

/**
 * The state without the reported pods that are below the priority. Assumed pods stay. It is shared: fork it to make
 * changes. `state` must have had none of the reported pods removed.
 *
 * The pods are gone for every rule. That is exactly what preemption can reach for a rule about one node: resources,
 * host ports, anti-affinity by hostname. It is not for a rule across nodes, since a pod evicts only from the node
 * that it goes to. `isNodeByNode` tells the two cases apart.
 */
export function withoutLowerPriority(state: ClusterState, priority: number): ClusterState {
  if (!state.priorities.hasPodsBelow(priority)) return state;
  const requested = state.priorities.releasedBelow(priority);
  return getOrCreate(
    getOrCreate(forks, requested, () => new WeakMap<ClusterState, ClusterState>()),
    state,
    () => new ClusterState(state, { pods: new PodsNotBelow(state, priority), requested }),
  );
}
