import { type ClusterContents, oldestAge } from '../cluster/cluster-contents.js';
import type { ClusterState } from '../cluster/cluster-state.js';
import type { NodeSelectorTerm } from '../kubernetes/objects.js';
import { type Admission, AssumedPods } from '../reservations/assumed-pods.js';
import type { Assumption } from '../reservations/displaced-pods.js';
import { type AssumedNodes, countOwn, type ReservedPods } from '../reservations/reserved-pods.js';
import { intersectTerms } from '../workload/merged-affinity.js';
import type { PodSet } from '../workload/pod-set.js';
import { admit, namespaceSources, quotasOf } from './admission/namespace-rules.js';
import { quotaCaps } from './admission/quota.js';
import { chooseNodes } from './assume.js';
import { countReplicas } from './counting/count.js';
import { Scratch } from './feasible-nodes.js';
import type { NodeScope } from './filters/filter.js';
import { runFilters } from './filters/filters.js';
import { labelTestsOf, MAX_LABEL_TESTS } from './filters/pod-queries.js';
import { MAX_REASONS, nodeReasons, plural } from './reasons.js';

const MAX_MERGED_TERMS = 10_000;

export interface FitOptions {
  scope?: NodeScope;
  /** In order of creation. */
  reserved?: readonly ReservedPods[];
  /** Finds the node groups that reservations name. */
  scopeOf?: (nodeGroup: string) => NodeScope | undefined;
  /** Another value whenever the node groups' definitions change. */
  groupsVersion?: unknown;
  // A caller that keeps these two from one fit to the next saves their work.
  assumed?: AssumedPods;
  scratch?: Scratch;
}

export interface Fit {
  /** Absent while the cluster has no figures. */
  replicas?: number;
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
  const age = oldestAge(contents.state, ...namespaceSources(contents, podSet, notEvaluated));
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

  const asked = admit(contents, podSet);
  const caps = [
    ...asked.resources.refusals.map((reason) => ({ replicas: 0, reason })),
    ...quotaCaps(quotasOf(contents, podSet), asked, assumptions, notEvaluated),
  ];
  const cycle = runFilters(state, { ...asked, scope }, scratch);
  const { replicas: counted, orderDependent } = countReplicas(cycle);
  const onNodes = Math.max(0, counted - totalOf(reserved.slice(reserved.length - own)));
  const replicas = caps.reduce((least, cap) => Math.min(least, cap.replicas), onNodes);

  for (const note of cycle.notEvaluated) notEvaluated.add(note);
  if (orderDependent) notEvaluated.add('the order of binding may change the count; this one can be reached');
  const nodeSelectorTerms = pinningTerms(podSet, scope, notEvaluated);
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
  const counts = chooseNodes(runFilters(state, { ...admit(contents, podSet), scope }, scratch), count);
  return Array.from(counts, ([slot, replicas]) => [state.nodes.names[slot]!, replicas]);
}

/** The cluster's state with the reserved pods assumed, but for those of the last few reservations. */
function withReserved(
  contents: ClusterContents,
  options: FitOptions,
  except: number,
  scratch: Scratch,
): { state: ClusterState | undefined; assumptions: Assumption[] } {
  const real = contents.state!.value;
  const { reserved = [] } = options;
  if (reserved.length === 0) return { state: real, assumptions: [] };
  const assumed = options.assumed ?? new AssumedPods(real);
  assumed.update(reserved, admissionIn(contents, options), scratch);
  const assumptions = assumed.assumptionsOf(reserved);
  return { state: assumed.stateWith(assumptions, except, scratch), assumptions };
}

export function admissionIn(contents: ClusterContents, { scopeOf, groupsVersion }: FitOptions): Admission {
  const limitRanges = contents.limitRanges?.value;
  return {
    inputs: [groupsVersion, limitRanges, limitRanges?.version],
    // Room reserved in a group that has since gone is still reserved, anywhere in the cluster.
    requestOf: ({ podSet, nodeGroup }) => ({
      ...admit(contents, podSet),
      scope: nodeGroup === undefined ? undefined : scopeOf?.(nodeGroup),
    }),
  };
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
