import type { ClusterContents } from '../cluster/cluster-contents.js';
import type { ClusterState } from '../cluster/cluster-state.js';
import type { NodeSelectorTerm } from '../kubernetes/objects.js';
import { type AssumedNodes, countOwn } from '../reservations/reserved-pods.js';
import {
  intersectTerms,
  MAX_MERGED_TERMS,
  type NodeAffinity,
  requiring,
} from '../workload/merged-affinity.js';
import type { PodSet } from '../workload/pod-set.js';
import { admit } from './admission/admit.js';
import { ClusterObjects } from './admission/cluster-objects.js';
import { chooseNodes } from './assume.js';
import { countReplicas } from './counting/count.js';
import { Scratch } from './feasible-nodes.js';
import type { NodeScope, PodSetRequest } from './filters/filter.js';
import { runFilters } from './filters/filters.js';
import { NOMINATED_IN_SPREAD } from './filters/nominated-pods.js';
import type { FitOptions } from './fit-options.js';
import { roomByPreemption } from './preemption/room.js';
import { SchedulerRun } from './preemption/scheduler-run.js';
import type { Victims } from './preemption/victims.js';
import { stateFor } from './nominated-pods.js';
import { capsOn, heldRoom, prepare, totalOf } from './prepare.js';
import { MAX_REASONS, nodeReasons } from './reasons.js';
import { withReserved } from './reserved-state.js';

export type { Victims };

export interface Fit {
  /** Absent while the cluster has no figures. */
  replicas?: number;
  /** The total, today's room included. */
  withPreemption?: { replicas?: number; victims: Victims[] };
  /** What keeps one more replica out. */
  reasons: string[];
  notEvaluated: string[];
  /** Set when another order of binding may give another count. */
  orderDependent?: boolean;
  nodeAffinity?: NodeAffinity;
  stale?: boolean;
  observationTime?: string;
}

/** The number of further replicas of a pod set that kube-scheduler would bind now, without preemption. */
export function fit(contents: ClusterContents, podSet: PodSet, options: FitOptions = {}): Fit {
  const { scope, reserved = [] } = options;
  // Replicas of the very pod set asked about are subtracted, which is exact in whatever order they bind.
  const own = options.state ? 0 : countOwn(reserved, podSet, scope?.name);
  const prepared = prepare(contents, [podSet], options, own);
  if ('reasons' in prepared) return prepared;
  const { podSets, notEvaluated, age, scratch } = prepared;
  const { admitted } = podSets[0]!;
  const state = stateFor(prepared.state, admitted);

  const request = { ...admitted, scope };
  const caps = capsOn(podSets[0]!, prepared);
  const allowed = caps.reduce((least, cap) => Math.min(least, cap.replicas), Number.MAX_SAFE_INTEGER);
  const promised = totalOf(reserved.slice(reserved.length - own));
  const { counted, reasons, ...order } = countOnNodes(state, request, scratch, notEvaluated);
  const onNodes = Math.max(0, counted - promised);
  const replicas = Math.min(allowed, onNodes);
  // No order of binding keeps the first replica out.
  const orderDependent = order.orderDependent && allowed > (promised > 0 ? 0 : 1);
  if (orderDependent) notEvaluated.add('the order of binding may change the count; this one can be reached');

  const today = { replicas, allowed, promised };
  const { withPreemption, hint } = options.state
    ? {}
    : roomByPreemption(state, request, today, prepared, options);
  const nodeSelectorTerms = pinningTerms(admitted.podSet, scope, notEvaluated);
  return {
    replicas,
    ...(withPreemption && { withPreemption }),
    reasons: [
      ...caps
        .filter((cap) => cap.replicas === replicas)
        .slice(0, MAX_REASONS)
        .map(({ reason }) => reason),
      ...(replicas === onNodes ? reasons : []),
      ...heldRoom(state, admitted, reserved),
      ...(hint ? [hint] : []),
    ],
    notEvaluated: [...notEvaluated],
    ...(orderDependent && { orderDependent }),
    ...(nodeSelectorTerms && { nodeAffinity: requiring(nodeSelectorTerms) }),
    ...age,
  };
}

function countOnNodes(
  state: ClusterState,
  request: PodSetRequest,
  scratch: Scratch,
  notEvaluated: Set<string>,
): { counted: number; orderDependent: boolean; reasons: string[] } {
  const cycle = runFilters(state, request, scratch);
  const { replicas, orderDependent } = countReplicas(cycle);
  const found = { counted: replicas, orderDependent, reasons: nodeReasons(cycle) };
  if (cycle.notEvaluated.has(NOMINATED_IN_SPREAD)) {
    const run = new SchedulerRun(state, request, scratch);
    if (run.complete) {
      cycle.notEvaluated.delete(NOMINATED_IN_SPREAD);
      [found.counted, found.orderDependent] = [run.total, run.orderDependent];
    }
  }
  for (const note of cycle.notEvaluated) notEvaluated.add(note);
  return found;
}

/** The nodes on which to assume so many more replicas, for a reservation that `fit` has found room for. */
export function nodesToAssume(
  contents: ClusterContents,
  podSet: PodSet,
  count: number,
  options: FitOptions = {},
): AssumedNodes {
  const { scope, scratch = new Scratch() } = options;
  const state = options.state ?? (contents.state && withReserved(contents, options, 0, scratch).state);
  if (!state) return [];
  const admitted = admit(podSet, new ClusterObjects(contents));
  const counts = chooseNodes(runFilters(stateFor(state, admitted), { ...admitted, scope }, scratch), count);
  return Array.from(counts, ([slot, replicas]) => [state.nodes.names[slot]!, replicas]);
}

function pinningTerms(
  { nodeTerms }: PodSet,
  scope: NodeScope | undefined,
  notEvaluated: Set<string>,
): NodeSelectorTerm[] | undefined {
  if (!scope?.terms) return nodeTerms;
  if (scope.terms.length * (nodeTerms?.length ?? 1) <= MAX_MERGED_TERMS)
    return intersectTerms(nodeTerms, scope.terms);
  notEvaluated.add(`nodeAffinity is left out: it would have more than ${MAX_MERGED_TERMS} terms`);
  return undefined;
}
