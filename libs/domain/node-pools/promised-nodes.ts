// Reserved pods that have no node yet, and the new nodes that they are to get.
import type { ClusterContents } from '../cluster/cluster-contents.js';
import type { ClusterState } from '../cluster/cluster-state.js';
import type { NodeInfo } from '../cluster/node-info.js';
import type { PodInfo } from '../cluster/pod-info.js';
import type { Scratch } from '../fit/feasible-nodes.js';
import type { PodSetRequest } from '../fit/filters/filter.js';
import { byUrgency } from '../fit/pod-request.js';
import { getOrCreate } from '../lookup.js';
import type { Assumption } from '../reservations/displaced-pods.js';
import { total } from '../reservations/reservation.js';
import { intersectTerms } from '../workload/merged-affinity.js';
import { poolsOf } from './cluster-pools.js';
import { Growth } from './growth.js';
import type { NodePool } from './node-pool.js';
import { PoolSamples } from './offers.js';

/** Pod sets can wait for each other in a chain. */
const MAX_ROUNDS = 4;

export interface Served {
  growth: Growth;
  /** Those that were promised new nodes, and have not found enough. */
  unserved: Assumption[];
}

const held = new WeakMap<ClusterState, { pools: NodePool[]; state: ClusterState }>();

/**
 * Each reservation was granted after the ones before it, so that order holds them all unless the cluster has changed.
 * The nodes in `starting` are the last resort, since they may be broken.
 */
export function serveReservations(
  { state, assumptions }: { state: ClusterState; assumptions: readonly Assumption[] },
  samples: PoolSamples,
  scratch: Scratch,
  starting: readonly NodeInfo[] = [],
): Served {
  const homeless = assumptions.filter((each) => !each.request.scope && unplacedIn(state, each) > 0);
  const byReservation = new Map<object, Assumption[]>();
  for (const each of homeless) getOrCreate(byReservation, each.reservation ?? each, () => []).push(each);
  const largestFirst = (some: Assumption[]): Assumption[] => some.toSorted((a, b) => byUrgency(a.pod, b.pod));
  const serve = (order: Assumption[]): Served => {
    const growth = new Growth(state, samples, scratch);
    const unserved = bindInRounds(growth, order).filter(({ awaitsNodes }) => awaitsNodes);
    if (unserved.length === 0 || starting.length === 0) return { growth, unserved };
    for (const node of starting) growth.state.addNode(node);
    return { growth, unserved: bindInRounds(growth, unserved) };
  };
  const asGranted = serve([...byReservation.values()].flatMap(largestFirst));
  if (asGranted.unserved.length === 0 || byReservation.size === 1) return asGranted;
  const bySize = serve(largestFirst(homeless));
  return bySize.unserved.length < asGranted.unserved.length ? bySize : asGranted;
}

/**
 * New nodes come one by one. The first may be for pods that cannot bind until the others are there, or it may draw a
 * small pod although it came for a large one. So this serves the reservations as if all had come, and gives the state
 * with their pods on those nodes that have.
 */
export function withArrivedNodesHeld(
  contents: ClusterContents,
  state: ClusterState,
  assumptions: readonly Assumption[],
  scratch: Scratch,
): ClusterState {
  const promised = assumptions.filter(({ awaitsNodes, request }) => awaitsNodes && !request.scope);
  const waiting = promised.filter((each) => unplacedIn(state, each) > 0);
  if (waiting.length === 0) return state;
  const pools = poolsOf(contents);
  const known = held.get(state);
  if (known?.pools === pools) return known.state;

  const starting = pools.flatMap((pool) => pool.starting ?? []);
  const moved = promised.flatMap(({ pod, counts }) => podsBeyond(counts, pod, state));
  const hasRules = waiting.some(
    ({ request: { podSet } }) => podSet.affinity.length + podSet.spread.length > 0,
  );
  if (!hasRules && moved.length + starting.length === 0) return state;

  const fork = state.fork();
  for (const [pod, slot, count] of moved) fork.removePod(pod, slot, count);
  const samples = new PoolSamples(pools, contents.state!.value, scratch);
  const { growth } = serveReservations({ state: fork, assumptions: promised }, samples, scratch, starting);
  const bound = promised.flatMap(({ pod }) => podsBeyond(fork.pods.countsOf(pod), pod, growth.state));
  for (const [pod, slot, count] of bound) if (state.nodes.at(slot)) fork.assume(pod, slot, count);
  held.set(state, { pools, state: fork });
  return fork;
}

export function unplacedIn(state: ClusterState, { pod, count }: Assumption): number {
  return count - (state.pods.countsOf(pod)?.total ?? 0);
}

/** Where the state has more of the pod than `before` says. */
function podsBeyond(
  before: { get(slot: number): number | undefined } | undefined,
  pod: PodInfo,
  state: ClusterState,
): [PodInfo, slot: number, count: number][] {
  return Array.from(state.pods.countsOf(pod) ?? [], ([slot, count]): [PodInfo, number, number] => [
    pod,
    slot,
    count - (before?.get(slot) ?? 0),
  ]).filter(([, , more]) => more > 0);
}

/** Gives those that are left with pods to bind. */
function bindInRounds(growth: Growth, order: Assumption[]): Assumption[] {
  const unplaced = (each: Assumption): number => unplacedIn(growth.state, each);
  let waiting = order;
  for (let round = 0; round < MAX_ROUNDS && waiting.length > 0; round++) {
    const before = total(waiting.map(unplaced));
    waiting = waiting.filter((each) => growth.bind(withinDomain(each), unplaced(each), each.pod) > 0);
    if (total(waiting.map(unplaced)) === before) break;
  }
  return waiting;
}

function withinDomain({ request, domain = [] }: Assumption): PodSetRequest {
  if (domain.length === 0) return request;
  const nodeTerms = intersectTerms(request.podSet.nodeTerms, [{ matchExpressions: domain }]);
  return { ...request, podSet: { ...request.podSet, nodeTerms } };
}
