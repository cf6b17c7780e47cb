// A cluster with as few new nodes as a workload can use. docs/node-pools.md has the rules.
import type { ClusterContents } from '../cluster/cluster-contents.js';
import type { ClusterState } from '../cluster/cluster-state.js';
import { fitWorkload, type WorkloadFit } from '../fit/copies.js';
import type { PodSetRequest } from '../fit/filters/filter.js';
import type { FitOptions } from '../fit/fit-options.js';
import { byUrgency, requestOf } from '../fit/pod-request.js';
import type { Prepared } from '../fit/prepare.js';
import { plural } from '../fit/reasons.js';
import type { WaitingPods } from '../pending/waiting-pods.js';
import type { Assumption } from '../reservations/displaced-pods.js';
import { intersectTerms } from '../workload/merged-affinity.js';
import type { Workload } from '../workload/workload.js';
import { Growth, MAX_NEW_NODES } from './growth.js';
import type { NewNode, Offer, PoolSamples } from './offers.js';

/** One workload in one cluster. */
export interface Question {
  contents: ClusterContents;
  workload: Workload;
  options: FitOptions;
  prepared: Prepared;
  waiting: readonly WaitingPods[];
}

export interface GrownCluster {
  state: ClusterState;
  /** The workload's fit in that state. */
  fit: WorkloadFit;
  nodes: NewNode[];
}

/** Replicas, or whole copies where pods are of no use singly. */
export function countIn({ replicas, copies = 0, topology }: WorkloadFit): number {
  return topology ? copies : (replicas ?? copies);
}

/** With nodes for as much as fits, or for `wanted`. Undefined if earlier promises of new nodes cannot be kept. */
export function grow(
  question: Question,
  { samples, offers, notes }: { samples: PoolSamples; offers: readonly Offer[]; notes: string[] },
  wanted = Infinity,
): GrownCluster | undefined {
  const { contents, workload, options, prepared } = question;
  const growth = new Growth(prepared.state, samples, prepared.scratch);
  if (!serveEarlierClaims(growth, question, notes)) return undefined;
  const possible = growth.take(offers);
  if (growth.isCut) notes.push(`the count stopped at ${MAX_NEW_NODES} new nodes; more may fit`);

  const stateWith = growth.trying(possible);
  const fitWith = (nodes: number): WorkloadFit =>
    fitWorkload(contents, workload, { ...options, include: [], state: stateWith(nodes) });
  let [fit, enough, tooFew] = [fitWith(possible.length), possible.length, -1];
  const goal = Math.min(wanted, countIn(fit));
  // A quota or a spread can leave nodes unused. Most often none is, which the first try shows.
  for (let nodes = enough - 1; nodes > tooFew; nodes = Math.floor((tooFew + enough) / 2)) {
    const fewer = fitWith(nodes);
    if (countIn(fewer) >= goal) [fit, enough] = [fewer, nodes];
    else tooFew = nodes;
  }
  return { state: stateWith(enough), fit, nodes: [...growth.added, ...possible.slice(0, enough)] };
}

/** Gives how many of them found a node. */
export function bindWaiting(growth: Growth, waiting: readonly WaitingPods[]): number {
  return waiting.reduce((bound, { pod, count }) => bound + count - growth.bind(requestOf(pod), count), 0);
}

/** Reserved pods that have no node yet go first, and then pending pods. False if a promise of new nodes cannot be kept. */
function serveEarlierClaims(growth: Growth, { prepared, waiting }: Question, notes: string[]): boolean {
  const { state, assumptions } = prepared;
  for (const each of assumptions.toSorted((a, b) => byUrgency(a.pod, b.pod))) {
    const unplaced = each.count - (state.pods.countsOf(each.pod)?.total ?? 0);
    if (unplaced === 0 || each.request.scope || growth.bind(withinDomain(each), unplaced) === 0) continue;
    if (!each.awaitsNodes) continue;
    notes.push('reservations hold more room on new nodes than the pools can add');
    return false;
  }
  if (growth.added.length > 0)
    notes.push(`reservations take ${plural(growth.added.length, 'new node')} first`);
  const bound = bindWaiting(growth, waiting);
  if (bound > 0)
    notes.push(
      `${plural(bound, 'pending pod')} would take room first, and where they are bound may change the count`,
    );
  return true;
}

function withinDomain({ request, domain = [] }: Assumption): PodSetRequest {
  if (domain.length === 0) return request;
  const nodeTerms = intersectTerms(request.podSet.nodeTerms, [{ matchExpressions: domain }]);
  return { ...request, podSet: { ...request.podSet, nodeTerms } };
}
