// The pending pods that compete with a new workload.
import type { ClusterState } from '../cluster/cluster-state.js';
import { NO_NODE } from '../cluster/pod-counts.js';
import type { PodInfo } from '../cluster/pod-info.js';
import { isPerNode } from '../cluster/pod-owner.js';
import type { ClusterObjects } from '../fit/admission/cluster-objects.js';
import type { Scratch } from '../fit/feasible-nodes.js';
import type { PodSetRequest } from '../fit/filters/filter.js';
import { byUrgency, hasPodRules, requestOf } from '../fit/pod-request.js';
import { claimOf, reachOf, volumeBoundTo } from '../fit/pod-volumes-request.js';
import { suitableNodes } from '../fit/suitable-nodes.js';
import type { ResourceList } from '../kubernetes/objects.js';
import { addAmounts, type Amounts, formatAmounts } from '../kubernetes/pod-requests.js';
import { getOrCreate } from '../lookup.js';
import { compareText } from '../ordering.js';
import type { ReservedPods } from '../reservations/reserved-pods.js';

/** Each takes a run of the filters. */
export const MAX_WAITING_KINDS = 200;
/** No node helps a pod whose claim is missing or unbound. */
const LACKS_CLAIM = /persistentvolumeclaim/i;

/** Pending pods that schedule alike. */
export interface WaitingPods {
  pod: PodInfo;
  count: number;
  /** Those of one of them that are bound, where the pods have been told apart by their volumes. */
  claims: readonly string[];
}

export interface Waiting {
  pods: number;
  requests: ResourceList;
  /** Set if some of them may want other nodes. */
  atMost?: boolean;
}

const keys = new WeakMap<PodInfo, string>();
const suitable = new WeakMap<PodInfo, { nodes: object; version: number; slots: Int32Array }>();

/**
 * In the order of binding. Left out are gated pods, a DaemonSet's, which want one node, and those whose room is held
 * already: by a nomination, or by a reservation. With `objects`, pods differ if their bound volumes reach other nodes.
 */
export function waitingPods(
  state: ClusterState,
  reserved: readonly ReservedPods[] = [],
  objects?: ClusterObjects,
): WaitingPods[] {
  const unclaimed = reserved.flatMap(({ own, pending }) => (own && pending ? [{ ...own, pending }] : []));
  const byKey = new Map<string, WaitingPods>();
  for (const { pod, count } of state.pods.unbound()) {
    const isNominated = state.nodes.named(pod.nominatedNodeName ?? '') !== undefined;
    if (pod.unscheduled?.gates || isNominated || isPerNode(pod)) continue;
    if (pod.unscheduled?.reasons?.some((reason) => LACKS_CLAIM.test(reason))) continue;
    let left = count;
    for (const each of unclaimed) {
      const own = each.matcher.selector.selects(pod) ? Math.min(left, each.pending) : 0;
      each.pending -= own;
      left -= own;
    }
    const uses = (objects && state.pods.claims.of(pod, NO_NODE)?.claims.slice(0, left)) ?? [];
    for (const names of uses) {
      const { claims, reach } = boundAmong(names, pod, objects!);
      getOrCreate(byKey, keyOf(pod) + reach, () => ({ pod, count: 0, claims })).count++;
    }
    if (left > uses.length)
      getOrCreate(byKey, keyOf(pod), () => ({ pod, count: 0, claims: [] })).count += left - uses.length;
  }
  return [...byKey]
    .sort(([aKey, a], [bKey, b]) => byUrgency(a.pod, b.pod) || compareText(aKey, bKey))
    .map(([, each]) => each);
}

/** Those that could run on a node that one of the pod sets could. Undefined if there are none. */
export function waitingFor(
  state: ClusterState,
  waiting: readonly WaitingPods[],
  asked: readonly PodSetRequest[],
  scratch: Scratch,
): Waiting | undefined {
  const isWanted = new Uint8Array(state.nodes.slotCount);
  for (const request of asked) for (const node of suitableNodes(state, request, scratch)) isWanted[node] = 1;
  if (!isWanted.includes(1)) return undefined;
  const requests: Amounts = new Map();
  let [pods, atMost] = [0, false];
  for (const [index, { pod, count }] of waiting.entries()) {
    if (!pod.constraints || index >= MAX_WAITING_KINDS) atMost = true;
    else if (!nodesFor(state, pod, scratch).some((node) => isWanted[node])) continue;
    pods += count;
    addAmounts(requests, pod.requests, count);
  }
  return pods > 0 ? { pods, requests: formatAmounts(requests), ...(atMost && { atMost }) } : undefined;
}

function boundAmong(
  names: readonly string[],
  pod: PodInfo,
  objects: ClusterObjects,
): { claims: string[]; reach: string } {
  const bound = names.flatMap((name) => {
    const volume = volumeBoundTo(claimOf(pod, name, objects), objects);
    return volume ? [{ name, volume }] : [];
  });
  return {
    claims: bound.map(({ name }) => name),
    reach: bound.map(({ volume }) => JSON.stringify(reachOf(volume))).join(),
  };
}

function nodesFor(state: ClusterState, pod: PodInfo, scratch: Scratch): Int32Array {
  const { nodes } = state;
  let known = suitable.get(pod);
  if (known?.nodes !== nodes || known.version !== nodes.version) {
    known = { nodes, version: nodes.version, slots: suitableNodes(state, requestOf(pod), scratch) };
    suitable.set(pod, known);
  }
  return known.slots;
}

function keyOf(pod: PodInfo): string {
  return getOrCreate(keys, pod, () => {
    const { priority, constraints, requests, hostPorts, namespace, labels } = pod;
    const identity = hasPodRules(pod) && [hostPorts, namespace, labels];
    return JSON.stringify([priority, formatAmounts(requests), constraints, identity]);
  });
}
