// How many replicas fit once pods of lower priority have given way. docs/preemption.md has the rules.
import type { ClusterState } from '../../cluster/cluster-state.js';
import type { Admitted } from '../admission/admitted.js';
import { countReplicas } from '../counting/count.js';
import { foldLimits } from '../counting/domain-limits.js';
import type { Scratch } from '../feasible-nodes.js';
import type { Cycle, PodSetRequest } from '../filters/filter.js';
import { runFilters } from '../filters/filters.js';
import { NOMINATED_IN_SPREAD } from '../filters/nominated-pods.js';
import { withoutLowerPriority } from './lower-priority.js';
import { fillFreeRoomFirst } from './partial-fill.js';
import { isNodeByNode } from './pods-in-the-way.js';
import { MAX_COMPARED_NODES, SchedulerRun } from './scheduler-run.js';
import { type Victims, victimsOfReplicas } from './victims.js';

const ORDER_MATTERS = 'with preemption, the order of binding may change the count; this one can be reached';
export const VICTIMS_VARY = 'victims: the scheduler may pick other nodes, and evict other pods';

export interface Preempted {
  replicas: number;
  victims: Victims[];
  orderDependent: boolean;
  notEvaluated: string[];
}

/** Why room by preemption cannot be told for these pods, if it cannot. */
export function whyPreemptionIsUnknown(state: ClusterState, admitted: Admitted): string | undefined {
  if (!state.priorities.areKnown)
    return "preemption: the cluster's agent does not report the priorities of pods";
  const isMoot = admitted.resources.refusals.length > 0 || admitted.podSet.bypassesScheduler;
  if (admitted.priority !== undefined || admitted.mayPreempt === false || isMoot) return undefined;
  return "preemption: the pod's priority is not known without the cluster's PriorityClasses";
}

/** Whether these pods may preempt, and any pod runs that they could evict. */
export function canPreempt(
  { priorities }: ClusterState,
  { podSet, priority, mayPreempt }: Admitted,
): boolean {
  if (priority === undefined || !mayPreempt || podSet.bypassesScheduler) return false;
  return priorities.hasPodsBelow(priority);
}

/** For pods that `canPreempt`: whether more than so many fit then. It is quicker than `preempt`. */
export function gainsByPreemption(
  state: ClusterState,
  request: PodSetRequest,
  scratch: Scratch,
  now: number,
): { gains: boolean; orderDependent: boolean } {
  const cycle = closedForm(state, request, scratch);
  if (cycle) {
    const { replicas, orderDependent } = countReplicas(cycle);
    return { gains: replicas > now, orderDependent };
  }
  const run = new SchedulerRun(state, request, scratch, request.priority, now + 1);
  return { gains: run.total > now && run.victims().length > 0, orderDependent: run.orderDependent };
}

/** For pods that `canPreempt`: how many fit in all, up to `wanted`, and whom they evict. */
export function preempt(
  state: ClusterState,
  request: PodSetRequest,
  scratch: Scratch,
  wanted: number,
): Preempted {
  const oneByOne = (): SchedulerRun => new SchedulerRun(state, request, scratch, request.priority, wanted);
  const cycle = closedForm(state, request, scratch);
  if (!cycle) return outcomeOf(oneByOne());

  const { feasible } = cycle;
  const limits = foldLimits(feasible, cycle.limits);
  const room = feasible.total();
  if (limits.length === 0 && room <= wanted) {
    // Every node fills up, so no choice of the scheduler's changes the victims.
    const victims = victimsOfReplicas(state, request, feasible.slots, feasible.replicas);
    return { replicas: room, victims, orderDependent: false, notEvaluated: [] };
  }

  const open = feasible.open();
  const orderDependent = limits.length > 1;
  const { placed, total, complete } = fillFreeRoomFirst(state, cycle, limits, wanted);
  if (open.length <= MAX_COMPARED_NODES) {
    const run = oneByOne();
    if (run.complete) return outcomeOf(run, orderDependent);
  }
  const victims = victimsOfReplicas(state, request, open, placed);
  const notEvaluated = notesOn({ total, complete, comparedAll: total === room }, victims, orderDependent);
  return { replicas: total, victims, orderDependent, notEvaluated };
}

/** The filters' verdict on the cluster without its lower pods, where that is what preemption comes to. */
function closedForm(state: ClusterState, request: PodSetRequest, scratch: Scratch): Cycle | undefined {
  if (!isNodeByNode(state, request.priority!, request.podSet)) return undefined;
  const cycle = runFilters(withoutLowerPriority(state, request.priority!), request, scratch);
  return cycle.firstReplicaChose || cycle.notEvaluated.has(NOMINATED_IN_SPREAD) ? undefined : cycle;
}

function outcomeOf(run: SchedulerRun, orderDependent = run.orderDependent): Preempted {
  const victims = run.victims();
  return {
    replicas: run.total,
    victims,
    orderDependent,
    notEvaluated: notesOn(run, victims, orderDependent),
  };
}

function notesOn(
  { total, complete, comparedAll }: Pick<SchedulerRun, 'total' | 'complete' | 'comparedAll'>,
  victims: readonly Victims[],
  orderDependent: boolean,
): string[] {
  return [
    ...(orderDependent ? [ORDER_MATTERS] : []),
    ...(complete ? [] : [`the count with preemption stopped at ${total} replicas; more may fit`]),
    ...(comparedAll || victims.length === 0 ? [] : [VICTIMS_VARY]),
  ];
}
