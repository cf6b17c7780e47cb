import type { Cluster } from '#contracts/cluster.js';
import type { ClusterFit, FitAnswer } from '#contracts/fit.js';
import { parseFormatted } from '#domain/kubernetes/quantity.js';
import { addAmounts, type Amounts } from '#domain/kubernetes/pod-requests.js';
import { own } from '#domain/lookup.js';
import type { Tone } from '../figures/health.js';
import { amountText, counted } from '../figures/words.js';

/** What the counts are of, and how many the manifest asks for. */
export interface Unit {
  field: 'replicas' | 'copies';
  one: string;
  asked: number;
}

/** Several pod sets, or pods that must stay together, are of use only as whole copies. */
export function unitOf({ workload: { podSets }, clusters }: FitAnswer): Unit {
  return podSets.length > 1 || clusters.some(({ topology }) => topology)
    ? { field: 'copies', one: 'copy', asked: 1 }
    : // A Deployment that is scaled to zero is asked about because it will not stay so.
      { field: 'replicas', one: 'replica', asked: Math.max(1, podSets[0]!.count) };
}

/** The best first. */
const VERDICTS = {
  Fits: 'good',
  'With scale-up': 'warn',
  'With preemption': 'warn',
  'Not ready': 'bad',
  'Falls short': 'bad',
  Unknown: 'plain',
} as const satisfies Record<string, Tone>;

export function verdictOf(
  fit: ClusterFit,
  { field, asked }: Unit,
  cluster?: Cluster,
): { title: string; tone: Tone; rank: number } {
  const suffices = (room?: Pick<ClusterFit, Unit['field']>): boolean => (room?.[field] ?? 0) >= asked;
  // Room is of no use where the API server cannot take the pods.
  const isUp = !cluster?.conditions.some(({ type, status }) => type === 'Ready' && status === 'False');
  const holds = {
    Fits: isUp && suffices(fit),
    'With scale-up': isUp && suffices(fit.withScaleUp),
    'With preemption': isUp && suffices(fit.withPreemption),
    'Not ready': !isUp,
    'Falls short': fit[field] !== undefined,
    Unknown: true,
  };
  const titles = Object.keys(VERDICTS) as (keyof typeof VERDICTS)[];
  const title = titles.find((each) => holds[each])!;
  return {
    title,
    tone: fit.stale && title === 'Fits' ? 'stale' : VERDICTS[title],
    rank: titles.indexOf(title),
  };
}

/** How far today's room is from what the manifest asks. Undefined if it suffices, or is not known. */
export function shortfallOf(
  fit: ClusterFit,
  unit: Unit,
  workload: FitAnswer['workload'],
  cluster?: Cluster,
): string | undefined {
  const missing = unit.asked - (fit[unit.field] ?? Infinity);
  if (missing <= 0) return undefined;
  if (unit.field === 'replicas') return `${counted(missing, 'replica')} short of ${unit.asked}`;

  const needed: Amounts = new Map();
  for (const { count, requests } of workload.podSets)
    addAmounts(
      needed,
      new Map(Object.entries(requests).map(([name, amount]) => [name, parseFormatted(amount)])),
      count,
    );
  // DRA can back a resource that no node offers, so the sums say nothing about one that they lack.
  const lacking = [...needed].flatMap(([resource, amount]) => {
    const figures = own(cluster?.resources, resource);
    if (!figures && (!cluster || Object.keys(cluster.devices?.classes ?? {}).length > 0)) return [];
    const { schedulable = '0', reserved = '0' } = figures ?? {};
    const lack = amount - parseFormatted(schedulable) + parseFormatted(reserved);
    return lack > 0n ? `${amountText(resource, lack < amount ? lack : amount)} ${resource}` : [];
  });
  return lacking.length > 0 ? `at least ${lacking.join(' and ')} short` : 'no whole copy';
}
