// How much of a workload fits once the pools have added their nodes. docs/node-pools.md has the rules.
import { oldestAge } from '../cluster/cluster-contents.js';
import type { WorkloadFit } from '../fit/copies.js';
import { HOSTNAME, ZONE } from '../kubernetes/node-labels.js';
import { MAX_WAITING_KINDS } from '../pending/waiting-pods.js';
import { tiersOf } from '../workload/workload.js';
import { gapsInPools, poolsOf, whyScaleUpIsUnknown } from './cluster-pools.js';
import { countIn, grow, type Question } from './grown-cluster.js';
import { type AddedNodes, byPool, Growth } from './growth.js';
import { type Offers, PoolSamples } from './offers.js';

export const CLOUD_MAY_REFUSE =
  'new nodes are not certain: the cloud may refuse them for lack of quota, stock or addresses, and they take minutes';
/** The start of every note about new nodes. */
export const SCALE_UP = 'scale-up: ';
const MAX_NOTES = 50;

export interface WithScaleUp {
  replicas?: number;
  copies?: number;
  pools: AddedNodes[];
  /** Pools that may add more than is counted. */
  unknownPools?: string[];
}

/** What to add to today's answer. */
export function scaleUp(question: Question, today: WorkloadFit): Partial<WorkloadFit> {
  const { contents, workload, prepared } = question;
  const noted = (notes: string[]): string[] => [
    ...today.notEvaluated,
    ...[...new Set(notes)].slice(0, MAX_NOTES).map((note) => SCALE_UP + note),
  ];
  const unanswerable = whyScaleUpIsUnknown(contents) ?? whyNotModelled(question);
  if (unanswerable) return { notEvaluated: noted([unanswerable]) };

  const samples = new PoolSamples(poolsOf(contents), contents.state!.value, prepared.scratch);
  const offers = samples.offersFor(prepared.podSets.map(({ admitted }) => admitted));
  const { gaps, used } = gapsInPools(contents);
  const notes: string[] = [];
  const found = offers.offers.length > 0 && grow(question, { samples, offers: offers.offers, notes });
  const grown = found && countIn(found.fit) > countIn(today) ? found : undefined;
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
    ...Array.from(unknown, ([name, why]) => `node pool ${name} is not counted in full, since ${why}`),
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
