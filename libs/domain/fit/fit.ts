import type { ClusterContents } from '../cluster/cluster-contents.js';
import type { NodeSelectorTerm } from '../kubernetes/objects.js';
import { type AssumedNodes, countOwn } from '../reservations/reserved-pods.js';
import { intersectTerms } from '../workload/merged-affinity.js';
import type { PodSet } from '../workload/pod-set.js';
import { admit } from './admission/admit.js';
import { ClusterObjects } from './admission/cluster-objects.js';
import { chooseNodes } from './assume.js';
import { countReplicas } from './counting/count.js';
import { Scratch } from './feasible-nodes.js';
import type { NodeScope } from './filters/filter.js';
import { runFilters } from './filters/filters.js';
import type { FitOptions } from './fit-options.js';
import { capsOn, heldRoom, prepare, stateFor, totalOf } from './prepare.js';
import { MAX_REASONS, nodeReasons } from './reasons.js';
import { withReserved } from './reserved-state.js';

const MAX_MERGED_TERMS = 10_000;

/** The pods of one namespace and priority that preemption would evict. */
export interface Victims {
  namespace: string;
  priority: number;
  pods: number;
}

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
  nodeAffinity?: {
    requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: NodeSelectorTerm[] };
  };
  stale?: boolean;
  observationTime?: string;
}

/** The number of further replicas of a pod set that kube-scheduler would bind now, without preemption. */
export function fit(contents: ClusterContents, podSet: PodSet, options: FitOptions = {}): Fit {
  const { scope, reserved = [] } = options;
  // Replicas of the very pod set asked about are subtracted, which is exact in whatever order they bind.
  const own = countOwn(reserved, podSet, scope?.name);
  const prepared = prepare(contents, [podSet], options, own);
  if ('reasons' in prepared) return prepared;
  const { podSets, notEvaluated, age, scratch } = prepared;
  const { admitted } = podSets[0]!;
  const state = stateFor(prepared.state, admitted);

  const caps = capsOn(podSets[0]!, prepared);
  const cycle = runFilters(state, { ...admitted, scope }, scratch);
  const { replicas: counted, orderDependent } = countReplicas(cycle);
  const onNodes = Math.max(0, counted - totalOf(reserved.slice(reserved.length - own)));
  const replicas = caps.reduce((least, cap) => Math.min(least, cap.replicas), onNodes);

  for (const note of cycle.notEvaluated) notEvaluated.add(note);
  if (orderDependent) notEvaluated.add('the order of binding may change the count; this one can be reached');
  const nodeSelectorTerms = pinningTerms(podSet, scope, notEvaluated);
  return {
    replicas,
    reasons: [
      ...caps
        .filter((cap) => cap.replicas === replicas)
        .slice(0, MAX_REASONS)
        .map(({ reason }) => reason),
      ...(replicas === onNodes ? nodeReasons(cycle) : []),
      ...heldRoom(state, admitted, reserved),
    ],
    notEvaluated: [...notEvaluated],
    ...(orderDependent && { orderDependent }),
    ...(nodeSelectorTerms && {
      nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } },
    }),
    ...age,
  };
}

/** The nodes on which to assume so many more replicas, for a reservation that `fit` has found room for. */
export function nodesToAssume(
  contents: ClusterContents,
  podSet: PodSet,
  count: number,
  options: FitOptions = {},
): AssumedNodes {
  const { scope, scratch = new Scratch() } = options;
  const state = contents.state && withReserved(contents, options, 0, scratch).state;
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
