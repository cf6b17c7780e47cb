// What a new reservation keeps of the cluster as it is, to know its pods by later.
import type { ClusterContents } from '../cluster/cluster-contents.js';
import type { ClusterState } from '../cluster/cluster-state.js';
import type { NodeSet } from '../cluster/node-set.js';
import { NO_NODE } from '../cluster/pod-counts.js';
import { ClusterObjects } from '../fit/admission/cluster-objects.js';
import { limitRanges } from '../fit/admission/namespace-rules.js';
import { runtimeClass } from '../fit/admission/runtime-class.js';
import type { ResourceList } from '../kubernetes/objects.js';
import { formatAmount } from '../kubernetes/quantity.js';
import type { PodSet } from '../workload/pod-set.js';
import type { Workload } from '../workload/workload.js';
import { PodMatcher, podSetsIn } from './pod-matcher.js';
import {
  type AtGrant,
  type Baseline,
  type PodsByMatch,
  progressOf,
  RESERVATION_LABEL,
  type StoredReservation,
} from './reservation.js';
import type { AssumedNodes } from './reserved-pods.js';

type Draft = Pick<StoredReservation, 'id' | 'workload' | 'selector'> & { assumedNodes: AssumedNodes[] };

/** `others` are the cluster's reservations as of the same moment as `contents`. */
export function readAtGrant(
  contents: ClusterContents,
  draft: Draft,
  workload: Workload,
  others: readonly StoredReservation[],
): AtGrant {
  const { podSets, together } = workload;
  const state = contents.state!.value;
  const atGrant: AtGrant = {
    requests: podSets.map((podSet) => requestsWithDefaults(podSet, contents)),
    domains: together && domainsOf(state.nodes, workload, draft.assumedNodes),
  };
  if (!draft.selector) return atGrant;

  const matcher = new PodMatcher({ ...draft, atGrant }, podSets);
  const leftOver = new Set(podSets.map(({ labels }) => labels[RESERVATION_LABEL]));
  const drained = others
    .filter(({ id, selector, bound }) => bound > 0 && (selector !== null || leftOver.has(id)))
    .map((other): [string, number[]] => [other.id, progressOf(other).bound]);
  const baseline = { ...boundPods(state, matcher, draft.assumedNodes), drained: Object.fromEntries(drained) };
  return { ...atGrant, baseline };
}

function requestsWithDefaults(podSet: PodSet, contents: ClusterContents): ResourceList {
  const objects = new ClusterObjects(contents);
  const { resources } = runtimeClass(limitRanges({ podSet, resources: podSet.resources }, objects), objects);
  return Object.fromEntries(
    Array.from(resources.requests, ([resource, amount]) => [resource, formatAmount(resource, amount)]),
  );
}

export function domainsOf(
  nodes: NodeSet,
  { podSets, together = [] }: Workload,
  assumed: readonly AssumedNodes[],
): Record<string, string[]>[] {
  const domains = podSets.map(() => new Map<string, string[]>());
  for (const { podSets: members, within } of together) {
    if (!('label' in within)) continue;
    const { values, codes } = nodes.label(within.label);
    for (const index of members) {
      const slots = assumed[index]!.flatMap(([name]) => nodes.find(name) ?? []);
      domains[index]!.set(within.label, [...new Set(slots.flatMap((slot) => values[codes[slot]!] ?? []))]);
    }
  }
  return domains.map((each) => Object.fromEntries(each));
}

/** Terminating pods count, since the pods that replace them are not the reservation's either. */
function boundPods(
  { pods, nodes }: ClusterState,
  matcher: PodMatcher,
  assumed: readonly AssumedNodes[],
): Omit<Baseline, 'drained'> {
  const found: PodsByMatch = {};
  const onNodes = assumed.map((chosen) => new Map(chosen.map(([name]) => [name, 0])));
  for (const { pod, counts } of matcher.selector.candidatesIn(pods)) {
    if (!matcher.selector.selects(pod)) continue;
    const match = matcher.matchOf(pod);
    const ofItsPodSets = pod.terminating ? [] : podSetsIn(match).map((index) => onNodes[index]!);
    for (const [slot, count] of counts) {
      if (slot === NO_NODE) continue;
      found[match] = (found[match] ?? 0) + count;
      const name = nodes.names[slot]!;
      for (const chosen of ofItsPodSets) if (chosen.has(name)) chosen.set(name, chosen.get(name)! + count);
    }
  }
  return { pods: found, onNodes: onNodes.map((chosen) => [...chosen].filter(([, count]) => count > 0)) };
}
