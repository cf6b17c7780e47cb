import { type ClusterContents, oldestAge } from '../cluster/cluster-contents.js';
import type { NodeSelectorTerm } from '../kubernetes/objects.js';
import { type AssumedNodes, countOwn, type ReservedPods } from '../reservations/reserved-pods.js';
import { intersectTerms } from '../workload/merged-affinity.js';
import type { PodSet } from '../workload/pod-set.js';
import { admit } from './admission/admit.js';
import { ClusterObjects } from './admission/cluster-objects.js';
import { inNamespaceOf } from './admission/namespace-rules.js';
import { quotaCaps } from './admission/quota.js';
import { chooseNodes } from './assume.js';
import { countReplicas } from './counting/count.js';
import { Scratch } from './feasible-nodes.js';
import type { NodeScope } from './filters/filter.js';
import { runFilters } from './filters/filters.js';
import { labelTestsOf, MAX_LABEL_TESTS } from './filters/pod-queries.js';
import type { FitOptions } from './fit-options.js';
import { MAX_REASONS, nodeReasons, plural } from './reasons.js';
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
  const { scope, reserved = [], scratch = new Scratch() } = options;
  if (!contents.state) {
    const error = contents.errors.nodes ?? contents.errors.pods;
    const cause = error
      ? `${error.reason}: ${error.message}`
      : 'the cluster has not reported its nodes and pods';
    return { reasons: [`no figures yet: ${cause}`], notEvaluated: podSet.notEvaluated };
  }

  const notEvaluated = new Set([...podSet.notEvaluated, ...(contents.warnings ?? [])]);
  const objects = new ClusterObjects(contents, notEvaluated);
  const quotas = inNamespaceOf(podSet, 'resourceQuotas', objects);
  const asked = admit(podSet, objects);
  const age = oldestAge(contents.state, ...objects.used);
  const unknown = (reason: string): Fit => ({ reasons: [reason], notEvaluated: [...notEvaluated], ...age });
  if (labelTestsOf(podSet, contents.state.value.pods) > MAX_LABEL_TESTS) {
    return unknown(
      `its selectors would test more than ${MAX_LABEL_TESTS} pod labels here: narrow them with matchLabels or In`,
    );
  }
  // Replicas of the very pod set asked about are subtracted, which is exact in whatever order they bind.
  const own = countOwn(reserved, podSet, scope?.name);
  const { state, assumptions } = withReserved(contents, options, own, scratch);
  if (!state) return unknown('too many reservations have lost their nodes to work out the room that is left');

  const caps = [
    ...asked.resources.refusals.map((reason) => ({ replicas: 0, reason })),
    ...quotaCaps(quotas, asked, assumptions, notEvaluated),
  ];
  const cycle = runFilters(state, { ...asked, scope }, scratch);
  const { replicas: counted, orderDependent } = countReplicas(cycle);
  const onNodes = Math.max(0, counted - totalOf(reserved.slice(reserved.length - own)));
  const replicas = caps.reduce((least, cap) => Math.min(least, cap.replicas), onNodes);

  for (const note of cycle.notEvaluated) notEvaluated.add(note);
  if (orderDependent) notEvaluated.add('the order of binding may change the count; this one can be reached');
  const nodeSelectorTerms = pinningTerms(asked.podSet, scope, notEvaluated);
  const promised = totalOf(reserved);
  return {
    replicas,
    reasons: [
      ...caps
        .filter((cap) => cap.replicas === replicas)
        .slice(0, MAX_REASONS)
        .map(({ reason }) => reason),
      ...(replicas === onNodes ? nodeReasons(cycle) : []),
      ...(promised > 0 ? [`reservations hold room for ${plural(promised, 'replica')}`] : []),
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
  const counts = chooseNodes(
    runFilters(state, { ...admit(podSet, new ClusterObjects(contents)), scope }, scratch),
    count,
  );
  return Array.from(counts, ([slot, replicas]) => [state.nodes.names[slot]!, replicas]);
}

function totalOf(reserved: readonly ReservedPods[]): number {
  return reserved.reduce((sum, { count }) => sum + count, 0);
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
