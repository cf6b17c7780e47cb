// A cluster with as few new nodes as a workload can use. docs/node-pools.md has the rules.
import type { ClusterContents } from '../cluster/cluster-contents.js';
import type { ClusterState } from '../cluster/cluster-state.js';
import { labelOf } from '../cluster/node-info.js';
import { hasNewSharedClaim } from '../fit/admission/admitted.js';
import { ClusterObjects } from '../fit/admission/cluster-objects.js';
import { fitWorkload, type WorkloadFit } from '../fit/copies.js';
import type { FitOptions } from '../fit/fit-options.js';
import { requestWithVolumes } from '../fit/pod-volumes-request.js';
import type { Prepared } from '../fit/prepare.js';
import { plural } from '../fit/reasons.js';
import { ZONE } from '../kubernetes/node-labels.js';
import type { WaitingPods } from '../pending/waiting-pods.js';
import type { Workload } from '../workload/workload.js';
import { type Growth, MAX_NEW_NODES } from './growth.js';
import type { NodePool } from './node-pool.js';
import type { NewNode, Offer, PoolSamples } from './offers.js';
import { serveReservations } from './promised-nodes.js';

/** Each takes a fit. */
const MAX_FIRST_ZONES = 6;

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

/** With nodes for as much as fits, or for `wanted`. */
export function grow(
  question: Question,
  { samples, offers, notes }: { samples: PoolSamples; offers: readonly Offer[]; notes: string[] },
  wanted = Infinity,
): GrownCluster {
  const { contents, workload, options } = question;
  const { growth, owing } = afterEarlierClaims(question, samples, notes);
  const open = offers.filter(({ pool }) => !owing.has(pool));
  const fitIn = (state: ClusterState): WorkloadFit =>
    fitWorkload(contents, workload, { ...options, include: [], state });

  const tries = divisionsOf(open, question).map((turns) => {
    const possible = growth.possible(turns);
    return { possible, fit: fitIn(growth.tryOut(possible, possible.length)) };
  });
  const reached = (fit: WorkloadFit): number => Math.min(wanted, countIn(fit));
  const best = tries.reduce((a, b) => (reached(b.fit) > reached(a.fit) ? b : a));
  if (growth.isCut) notes.push(`the count stopped at ${MAX_NEW_NODES} new nodes; more may fit`);
  if (tries.length > 1) notes.push('another division of the new nodes among the zones may hold more');

  const { possible } = best;
  let [fit, enough, tooFew] = [best.fit, possible.length, -1];
  const goal = reached(fit);
  // A quota or a spread can leave nodes unused. Most often none is, which the first try shows.
  for (let nodes = enough - 1; nodes > tooFew; nodes = Math.floor((tooFew + enough) / 2)) {
    const fewer = fitIn(growth.tryOut(possible, nodes));
    if (countIn(fewer) >= goal) [fit, enough] = [fewer, nodes];
    else tooFew = nodes;
  }
  return {
    state: growth.tryOut(possible, enough),
    fit,
    nodes: [...growth.added, ...possible.slice(0, enough)],
  };
}

/** Gives how many of them found a node. */
export function bindWaiting(
  growth: Growth,
  { pod, count, claims }: WaitingPods,
  objects: ClusterObjects,
): number {
  const volumes = claims.map((name) => ({ name, sources: [], claimName: name }));
  return count - growth.bind(requestWithVolumes(pod, volumes, objects), count);
}

/** Reserved pods that have no node yet go first, and then pending pods. `owing` are the pools of which reserved pods need more. */
function afterEarlierClaims(
  { contents, prepared, waiting }: Question,
  samples: PoolSamples,
  notes: string[],
): { growth: Growth; owing: Set<NodePool> } {
  const { growth, unserved } = serveReservations(prepared, samples, prepared.scratch);
  const owing = new Set(
    unserved.flatMap(({ request }) => samples.offersFor([request]).offers.map(({ pool }) => pool)),
  );
  if (unserved.length > 0) notes.push('reservations hold more room on new nodes than their pools can add');
  if (growth.added.length > 0)
    notes.push(`reservations take ${plural(growth.added.length, 'new node')} first`);
  const objects = new ClusterObjects(contents);
  const bound = waiting.reduce((sum, each) => sum + bindWaiting(growth, each, objects), 0);
  if (bound > 0)
    notes.push(
      `${plural(bound, 'pending pod')} would take room first, and where they are bound may change the count`,
    );
  return { growth, owing };
}

/**
 * The ways to divide the pools' limits, for `Growth.possible`. As a rule the zones take turns. But pods that have to stay
 * together may have no use for a third of a pool in each zone, so for those each zone also goes first.
 */
function divisionsOf(offers: readonly Offer[], { workload, prepared }: Question): Offer[][][] {
  const staysTogether =
    Boolean(workload.together?.length) ||
    prepared.podSets.some(
      ({ admitted }) => admitted.podSet.affinity.length > 0 || hasNewSharedClaim(admitted),
    );
  const inTurn = [[...offers]];
  if (!staysTogether) return [inTurn];
  const zoneOf = ({ shape }: Offer): string | undefined => labelOf(shape, ZONE);
  const spanning = offers.filter((a) => offers.some((b) => a.pool === b.pool && zoneOf(a) !== zoneOf(b)));
  const zones = [...new Set(spanning.map(zoneOf))].slice(0, MAX_FIRST_ZONES);
  return [...zones.map((zone) => [offers.filter((offer) => zoneOf(offer) === zone), [...offers]]), inTurn];
}
