// What comes before any counting, for one pod set or for the several of a gang.
import { type ClusterContents, oldestAge } from '../cluster/cluster-contents.js';
import type { ClusterState } from '../cluster/cluster-state.js';
import type { ResourceQuota } from '../kubernetes/objects.js';
import type { Assumption } from '../reservations/displaced-pods.js';
import type { ReservedPods } from '../reservations/reserved-pods.js';
import { isShared, type PodClaim } from '../storage/pod-volumes.js';
import type { PodSet } from '../workload/pod-set.js';
import { admit } from './admission/admit.js';
import type { Admitted } from './admission/admitted.js';
import { ClusterObjects } from './admission/cluster-objects.js';
import { inNamespaceOf } from './admission/namespace-rules.js';
import { dependOnPriority } from './admission/priority.js';
import { isScopedByPriority, quotaCaps } from './admission/quota.js';
import type { QuotaCap } from './admission/quota-charge.js';
import { Scratch } from './feasible-nodes.js';
import { labelTestsOf, MAX_LABEL_TESTS } from './filters/pod-queries.js';
import type { FitOptions } from './fit-options.js';
import { nominationsAgainst, withNominatedPods } from './nominated-pods.js';
import { plural } from './reasons.js';
import { withReserved } from './reserved-state.js';

interface Age {
  stale: boolean;
  observationTime: string;
}

/** A pod set as the cluster would create it, with the quotas of its namespace. */
export interface AdmittedPodSet {
  admitted: Admitted;
  quotas: readonly ResourceQuota[];
}

export interface Prepared {
  /** With the reserved pods assumed. Nominated pods are not in it, since they depend on the pod set: see `stateFor`. */
  state: ClusterState;
  assumptions: Assumption[];
  /** In the order given. */
  podSets: AdmittedPodSet[];
  notEvaluated: Set<string>;
  age: Age;
  scratch: Scratch;
}

/** The answer where nothing can be counted. */
export interface Uncounted extends Partial<Age> {
  reasons: string[];
  notEvaluated: string[];
}

/** Admits the pod sets, and assumes the reserved pods but for those of the last `except` reservations. */
export function prepare(
  contents: ClusterContents,
  asked: readonly PodSet[],
  options: FitOptions,
  except = 0,
): Prepared | Uncounted {
  const notEvaluated = new Set<string>();
  for (const podSet of asked) for (const note of podSet.notEvaluated) notEvaluated.add(note);
  if (!contents.state) return { reasons: [whyNoFigures(contents)], notEvaluated: [...notEvaluated] };

  for (const warning of contents.warnings ?? []) notEvaluated.add(warning);
  const real = contents.state.value;
  const objects = new ClusterObjects(contents, notEvaluated);
  const priorityMatters = options.include?.includes('preemption') || nominationsAgainst(real).length > 0;
  const podSets = asked.map((podSet): AdmittedPodSet => {
    const quotas = inNamespaceOf(podSet, 'resourceQuotas', objects);
    const admitted = admit(podSet, objects);
    if (priorityMatters || quotas.some(isScopedByPriority)) dependOnPriority(admitted, objects);
    return { admitted, quotas };
  });
  const age = oldestAge(contents.state, ...objects.used);
  const uncounted = (reason: string): Uncounted => ({
    reasons: [reason],
    notEvaluated: [...notEvaluated],
    ...age,
  });
  if (asked.reduce((tests, podSet) => tests + labelTestsOf(podSet, real.pods), 0) > MAX_LABEL_TESTS) {
    return uncounted(
      `its selectors would test more than ${MAX_LABEL_TESTS} pod labels here: narrow them with matchLabels or In`,
    );
  }

  const { scratch = new Scratch() } = options;
  const { state: reserved, assumptions } = withReserved(contents, options, except, scratch);
  const state = options.state ?? reserved;
  if (!state)
    return uncounted('too many reservations have lost their nodes to work out the room that is left');
  if (overlapsNominated(state, assumptions))
    notEvaluated.add('room is reserved on the node of a nominated pod, and may have to be found on others');
  if (podSets.some(({ admitted }) => admitted.volumes) && assumptions.some(mayHaveItsVolumes))
    notEvaluated.add('reserved pods that are pending may have their volumes already, and then more fit');
  return { state, assumptions, podSets, notEvaluated, age, scratch };
}

export function whyNoFigures({ errors }: ClusterContents): string {
  const error = errors.nodes ?? errors.pods;
  const cause = error
    ? `${error.reason}: ${error.message}`
    : 'the cluster has not reported its nodes and pods';
  return `no figures yet: ${cause}`;
}

/** An `Immediate` class gives an ephemeral claim a free volume, and the pod is assumed to take another. */
function mayHaveItsVolumes({ request, pending }: Assumption): boolean {
  const takesOneEarly = (claim: PodClaim): boolean =>
    !isShared(claim) &&
    claim.leftOver === undefined &&
    Boolean(claim.search?.isImmediate && claim.search.pools.length);
  return Boolean(pending && request.volumes?.claims.some(takesOneEarly));
}

/** Whether a pod has been nominated to room that was reserved before. */
function overlapsNominated(state: ClusterState, assumptions: readonly Assumption[]): boolean {
  const shared = nominationsAgainst(state).filter(({ node }) =>
    assumptions.some(({ counts }) => counts.has(node)),
  );
  if (shared.length === 0) return false;
  const held = withNominatedPods(state, undefined);
  return shared.some(({ pod, node }) =>
    [...pod.requests.keys()].some((name) => held.freeOn(node, name) < 0n),
  );
}

/** What limits a pod set whatever the nodes hold: the API server's refusals, and each quota key by itself. */
export function capsOn(
  { admitted, quotas }: AdmittedPodSet,
  { assumptions, notEvaluated }: Prepared,
): QuotaCap[] {
  return [
    ...admitted.resources.refusals.map((reason) => ({ replicas: 0, reason })),
    ...quotaCaps(quotas, admitted, assumptions, notEvaluated),
  ];
}

/** The reasons that name room which is free and yet not to be had. */
export function heldRoom(
  state: ClusterState,
  { podSet, priority }: Admitted,
  reserved: readonly ReservedPods[],
): string[] {
  const reasons: string[] = [];
  const promised = totalOf(reserved);
  if (promised > 0) reasons.push(`reservations hold room for ${plural(promised, 'replica')}`);
  const nominated = podSet.bypassesScheduler ? 0 : totalOf(nominationsAgainst(state, priority));
  if (nominated > 0) reasons.push(`room is held for ${plural(nominated, 'nominated pod')}`);
  return reasons;
}

export function totalOf(pods: readonly { count: number }[]): number {
  return pods.reduce((sum, { count }) => sum + count, 0);
}
