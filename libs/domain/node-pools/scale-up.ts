// How much of a workload fits once the pools have added their nodes. docs/node-pools.md has the rules.
import { type ClusterContents, oldestAge } from '../cluster/cluster-contents.js';
import { fitWorkload, type WorkloadFit } from '../fit/copies.js';
import type { FitOptions } from '../fit/fit-options.js';
import { requestOf } from '../fit/pod-request.js';
import type { Prepared } from '../fit/prepare.js';
import { plural } from '../fit/reasons.js';
import { MAX_WAITING_KINDS, type WaitingPods } from '../pending/waiting-pods.js';
import { tiersOf, type Workload } from '../workload/workload.js';
import { gapsInPools, poolsOf, whyScaleUpIsUnknown } from './cluster-pools.js';
import { type AddedNodes, byPool, Growth, MAX_NEW_NODES } from './growth.js';
import { type NewNode, type Offers, PoolSamples } from './offers.js';
import { HOSTNAME, ZONE } from './shapes.js';

export const CLOUD_MAY_REFUSE =
  'new nodes are not certain: the cloud may refuse them for lack of quota, stock or addresses, and they take minutes';
const MAX_NOTES = 50;

export interface WithScaleUp {
  replicas?: number;
  copies?: number;
  pools: AddedNodes[];
  /** Pools that may add more than is counted. */
  unknownPools?: string[];
}

/** One workload in one cluster, once today's room has been counted. */
export interface Question {
  contents: ClusterContents;
  workload: Workload;
  options: FitOptions;
  prepared: Prepared;
  waiting: readonly WaitingPods[];
  today: WorkloadFit;
}

/** What to add to today's answer. */
export function scaleUp(question: Question): Partial<WorkloadFit> {
  const { contents, workload, prepared, today } = question;
  const noted = (notes: string[]): string[] => [
    ...today.notEvaluated,
    ...[...new Set(notes)].slice(0, MAX_NOTES).map((note) => `scale-up: ${note}`),
  ];
  const unanswerable = whyScaleUpIsUnknown(contents) ?? whyNotModelled(question);
  if (unanswerable) return { notEvaluated: noted([unanswerable]) };

  const samples = new PoolSamples(poolsOf(contents), contents.state!.value, prepared.scratch);
  const offers = samples.offersFor(prepared.podSets.map(({ admitted }) => admitted));
  const { gaps, used } = gapsInPools(contents);
  const notes: string[] = [];
  const grown = offers.offers.length > 0 ? grow(question, samples, offers, notes) : undefined;
  const { replicas, copies } = grown?.fit ?? today;
  if (grown) {
    notes.unshift(CLOUD_MAY_REFUSE);
    notes.push(...grown.fit.notEvaluated.filter((note) => !today.notEvaluated.includes(note)));
    for (const { within } of workload.together ?? [])
      if ('label' in within && within.label !== ZONE && within.label !== HOSTNAME)
        notes.push(`a new node is taken to have the ${within.label} of the node that it copies`);
  }
  const unknownPools = offers.unknown.size > 0 ? [...offers.unknown.keys()] : undefined;
  const todayAge = { value: today, stale: today.stale!, observationTime: today.observationTime! };
  return {
    withScaleUp: { replicas, copies, pools: byPool(grown?.nodes ?? []), unknownPools },
    notEvaluated: noted([...notes, ...gaps, ...describeOffers(offers)]),
    ...oldestAge(todayAge, ...used),
  };
}

export function describeOffers({ unknown, notes }: Offers): string[] {
  return [
    ...Array.from(unknown, ([name, why]) => `node pool ${name} is not counted, since ${why}`),
    ...notes,
  ];
}

/** For an answer without scale-up: that there is more to be had with it. */
export function scaleUpHint({ contents, options, workload, prepared }: Question): string | undefined {
  const pools = poolsOf(contents);
  if (pools.length === 0 || options.scope || tiersOf(workload).length > 0) return undefined;
  const samples = new PoolSamples(pools, contents.state!.value, prepared.scratch);
  const { offers, unknown } = samples.offersFor(prepared.podSets.map(({ admitted }) => admitted));
  const open = new Growth(prepared.state, samples, prepared.scratch).openAmong(offers);
  const names = [...new Set(open.length > 0 ? open.map(({ pool }) => pool.name) : unknown.keys())];
  if (names.length === 0) return undefined;
  const more = names.length > 3 ? ` and ${names.length - 3} more` : '';
  const subject = `node pool${names.length > 1 ? 's' : ''} ${names.slice(0, 3).join(', ')}${more}`;
  return `${subject} ${open.length > 0 ? 'could' : 'might'} add room by scale-up`;
}

function whyNotModelled({ contents, workload, options, waiting }: Question): string | undefined {
  if (poolsOf(contents).length === 0) return undefined;
  if (options.scope || tiersOf(workload).length > 0)
    return 'which node group a new node would be in is not known';
  return waiting.length > MAX_WAITING_KINDS
    ? `more than ${MAX_WAITING_KINDS} kinds of pending pods would take new nodes first`
    : undefined;
}

/** Undefined if new nodes add nothing. */
function grow(
  question: Question,
  samples: PoolSamples,
  { offers }: Offers,
  notes: string[],
): { fit: WorkloadFit; nodes: NewNode[] } | undefined {
  const { contents, workload, options, prepared, today } = question;
  const growth = new Growth(prepared.state, samples, prepared.scratch);
  if (!serveEarlierClaims(growth, question, notes)) return undefined;
  const possible = growth.take(offers);
  if (growth.isCut) notes.push(`the count stopped at ${MAX_NEW_NODES} new nodes; more may fit`);

  const stateWith = growth.trying(possible);
  const fitWith = (nodes: number): WorkloadFit =>
    fitWorkload(contents, workload, {
      ...options,
      include: [],
      state: stateWith(nodes),
    });
  const countOf = ({ replicas, copies = 0, topology }: WorkloadFit): number =>
    topology ? copies : (replicas ?? copies);
  let [fit, enough, tooFew] = [fitWith(possible.length), possible.length, -1];
  if (countOf(fit) <= countOf(today)) return undefined;
  // A quota or a spread can leave nodes unused. Most often none is, which the first try shows.
  for (let nodes = enough - 1; nodes > tooFew; nodes = Math.floor((tooFew + enough) / 2)) {
    const fewer = fitWith(nodes);
    if (countOf(fewer) >= countOf(fit)) [fit, enough] = [fewer, nodes];
    else tooFew = nodes;
  }
  return { fit, nodes: [...growth.added, ...possible.slice(0, enough)] };
}

/** Reserved pods that have no node yet go first, and then pending pods. False if a promise of new nodes cannot be kept. */
function serveEarlierClaims(growth: Growth, { prepared, waiting }: Question, notes: string[]): boolean {
  const { state, assumptions } = prepared;
  let areKept = true;
  for (const { request, pod, count, awaitsNodes } of assumptions) {
    const unplaced = count - (state.pods.countsOf(pod)?.total ?? 0);
    if (unplaced > 0 && !request.scope && growth.bind(request, unplaced) > 0 && awaitsNodes) areKept = false;
  }
  if (!areKept) notes.push('reservations hold more room on new nodes than the pools can add');
  else if (growth.added.length > 0)
    notes.push(`reservations take ${plural(growth.added.length, 'new node')} first`);

  const bound = bindWaiting(growth, waiting);
  if (bound > 0)
    notes.push(
      `${plural(bound, 'pending pod')} would take room first, and where they are bound may change the count`,
    );
  return areKept;
}

/** Gives how many of them found a node. */
export function bindWaiting(growth: Growth, waiting: readonly WaitingPods[]): number {
  return waiting.reduce((bound, { pod, count }) => bound + count - growth.bind(requestOf(pod), count), 0);
}
