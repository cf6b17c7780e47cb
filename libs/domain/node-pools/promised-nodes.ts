// Reserved pods that have no node yet, and the new nodes that they are to get.
import type { ClusterContents } from '../cluster/cluster-contents.js';
import type { ClusterState } from '../cluster/cluster-state.js';
import type { Scratch } from '../fit/feasible-nodes.js';
import type { PodSetRequest } from '../fit/filters/filter.js';
import { byUrgency } from '../fit/pod-request.js';
import { getOrCreate } from '../lookup.js';
import type { Assumption } from '../reservations/displaced-pods.js';
import { intersectTerms } from '../workload/merged-affinity.js';
import { poolsOf } from './cluster-pools.js';
import { Growth } from './growth.js';
import type { NodePool } from './node-pool.js';
import { PoolSamples } from './offers.js';

/** Pod sets can wait for each other in a chain. */
const MAX_ROUNDS = 4;

export interface Served {
  growth: Growth;
  /** Whether every pod that was promised a new node has one. */
  isKept: boolean;
}

const held = new WeakMap<ClusterState, { pools: NodePool[]; state: ClusterState }>();

/** Each reservation was granted after the ones before it, so that order holds them all unless the cluster has changed. */
export function serveReservations(
  state: ClusterState,
  assumptions: readonly Assumption[],
  samples: PoolSamples,
  scratch: Scratch,
): Served {
  const homeless = assumptions.filter((each) => !each.request.scope && unplacedIn(state, each) > 0);
  const byReservation = new Map<object, Assumption[]>();
  for (const each of homeless) getOrCreate(byReservation, each.reservation ?? each, () => []).push(each);
  const largestFirst = (some: Assumption[]): Assumption[] => some.toSorted((a, b) => byUrgency(a.pod, b.pod));
  const serve = (order: Assumption[]): Served => serveInOrder(new Growth(state, samples, scratch), order);
  const asGranted = serve([...byReservation.values()].flatMap(largestFirst));
  return asGranted.isKept || byReservation.size === 1 ? asGranted : serve(largestFirst(homeless));
}

/**
 * New nodes come one by one. A spread or an affinity can keep reserved pods off the first until the others are there,
 * and its room is theirs all the same. This gives the state with those pods assumed too.
 */
export function withArrivedNodesHeld(
  contents: ClusterContents,
  state: ClusterState,
  assumptions: readonly Assumption[],
  scratch: Scratch,
): ClusterState {
  const waitsForOthers = (each: Assumption): boolean => {
    const { affinity, spread } = each.request.podSet;
    return each.awaitsNodes === true && affinity.length + spread.length > 0 && unplacedIn(state, each) > 0;
  };
  if (!assumptions.some(waitsForOthers)) return state;
  const pools = poolsOf(contents);
  const known = held.get(state);
  if (known?.pools === pools) return known.state;

  const samples = new PoolSamples(pools, contents.state!.value, scratch);
  const { growth } = serveReservations(state, assumptions, samples, scratch);
  const fork = state.fork();
  for (const { pod } of assumptions) {
    for (const [slot, count] of growth.state.pods.countsOf(pod) ?? []) {
      const more = count - (state.pods.countsOf(pod)?.get(slot) ?? 0);
      if (more > 0 && state.nodes.at(slot)) fork.assume(pod, slot, more);
    }
  }
  held.set(state, { pools, state: fork });
  return fork;
}

function serveInOrder(growth: Growth, order: readonly Assumption[]): Served {
  const unplaced = (each: Assumption): number => unplacedIn(growth.state, each);
  let waiting = order;
  for (let round = 0; round < MAX_ROUNDS && waiting.length > 0; round++) {
    const before = waiting.reduce((sum, each) => sum + unplaced(each), 0);
    waiting = waiting.filter((each) => growth.bind(withinDomain(each), unplaced(each), each.pod) > 0);
    if (waiting.reduce((sum, each) => sum + unplaced(each), 0) === before) break;
  }
  return { growth, isKept: !waiting.some(({ awaitsNodes }) => awaitsNodes) };
}

function unplacedIn(state: ClusterState, { pod, count }: Assumption): number {
  return count - (state.pods.countsOf(pod)?.total ?? 0);
}

function withinDomain({ request, domain = [] }: Assumption): PodSetRequest {
  if (domain.length === 0) return request;
  const nodeTerms = intersectTerms(request.podSet.nodeTerms, [{ matchExpressions: domain }]);
  return { ...request, podSet: { ...request.podSet, nodeTerms } };
}
