import type { ClusterFit, FitAnswer } from '#contracts/fit.js';
import type { CountedWorkload } from '#contracts/workload.js';
import { amountCell, NONE, observedCell, taintTexts } from './cells.js';
import { reasonsCell } from './fit-notes.js';
import type { Cell, Column } from './table.js';
import { printable } from './terminal.js';

const SHORT_DOMAINS = 3;

/** Replicas, or whole copies where pods are of no use singly. */
export function countOf({ replicas, copies, topology }: ClusterFit): number | undefined {
  return topology ? copies : (replicas ?? copies);
}

export function fitColumns(
  { clusters, workload }: FitAnswer,
  isWide: boolean,
  include: readonly string[] = [],
): Column<ClusterFit>[] {
  // A hub of an earlier release does not say what it counted.
  const podSets = (workload as FitAnswer['workload'] | undefined)?.podSets ?? [];
  const [isGang, hasTopology] = [podSets.length > 1, clusters.some(({ topology }) => topology)];
  const columns: [isShown: boolean, header: string, cell: Column<ClusterFit>['cell']][] = [
    [true, 'CLUSTER', ({ name }) => name],
    [!isGang, 'FITS', ({ replicas }) => countCell(replicas)],
    [
      isGang || hasTopology || podSets.some(({ count }) => count > 1),
      'COPIES',
      ({ copies }) => countCell(copies),
    ],
    [hasTopology, 'WITHIN', (each) => domainsCell(each, isWide)],
    [
      clusters.some(({ withPreemption }) => withPreemption),
      'WITH PREEMPTION',
      (each) => preemptionCell(each, isWide),
    ],
    [include.includes('scaleUp'), 'WITH SCALE-UP', scaleUpCell],
    [clusters.some(({ waiting }) => waiting), 'WAITING', waitingCell],
    [true, 'OBSERVED', observedCell],
    [true, 'LIMITED BY', (each) => reasonsCell(each.reasons, isWide, marksOn(each, podSets))],
  ];
  return columns.flatMap(([isShown, header, cell]) => (isShown ? [{ header, cell }] : []));
}

/** What a reader must not miss: that placements keep away from the cluster, and that the manifest asks for more. */
function marksOn(
  { taints = [], replicas, copies, topology }: ClusterFit,
  podSets: CountedWorkload['podSets'],
): string[] {
  const asked = podSets.length === 1 && !topology ? podSets[0]!.count : 1;
  const isShort = replicas !== undefined && copies === 0 && asked > 1;
  return [
    ...taintTexts(taints).map((taint) => `cluster is tainted ${taint}`),
    ...(isShort ? [`fewer than the ${asked} asked for`] : []),
  ];
}

function scaleUpCell({ withScaleUp, topology }: ClusterFit): Cell {
  if (!withScaleUp) return countCell(undefined);
  const { replicas, copies, pools, unknownPools } = withScaleUp;
  const count = `${topology ? copies : (replicas ?? copies)}${unknownPools ? ' or more' : ''}`;
  return pools.length > 0 ? `${count}, adding ${poolsText(pools)}` : count;
}

/** Such as `3 to general, 1 to gpu`. */
export function poolsText(pools: readonly { name: string; nodes: number }[]): string {
  return pools.map(({ name, nodes }) => `${nodes} to ${name}`).join(', ');
}

function waitingCell({ waiting }: ClusterFit): Cell {
  if (!waiting) return NONE;
  const { pods, requests, atMost } = waiting;
  const cpu = amountCell('cpu', requests)?.text;
  return `${atMost ? 'up to ' : ''}${pods} pod${pods === 1 ? '' : 's'}${cpu ? ` (${cpu} cpu)` : ''}`;
}

function countCell(count: number | undefined): Cell {
  if (count === undefined) return { text: 'unknown', colour: 'yellow' };
  return { text: String(count), colour: count > 0 ? 'green' : 'red' };
}

function domainsCell({ topology = [] }: ClusterFit, isWide: boolean): Cell {
  const lists = topology.map(({ domains }) => {
    const shown = domains
      .slice(0, isWide ? undefined : SHORT_DOMAINS)
      .map(({ name, copies }) => `${name} (${copies})`);
    return [...shown, ...(shown.length < domains.length ? ['...'] : [])].join(', ');
  });
  return lists.filter(Boolean).join('; ') || NONE;
}

function preemptionCell({ withPreemption, topology }: ClusterFit, isWide: boolean): Cell {
  if (!withPreemption) return countCell(undefined);
  const { replicas, copies, victims } = withPreemption;
  const count = topology ? copies : (replicas ?? copies);
  if (victims.length === 0) return String(count);
  const evicted = isWide
    ? victims
        .map(({ namespace, priority, pods }) => `${pods} in ${namespace} at priority ${priority}`)
        .join(', ')
    : victims.reduce((sum, { pods }) => sum + pods, 0);
  return `${count}, evicting ${evicted}`;
}

/** Each affinity is one line of JSON, which can be pasted into YAML. */
export function printAssignments(clusters: readonly ClusterFit[]): void {
  for (const { name, assignment } of clusters) {
    if (assignment) console.log(`\nNode affinity for one copy in ${name}:`);
    for (const { podSet, nodeAffinity } of assignment ?? [])
      console.log(printable(`  ${podSet}: ${JSON.stringify(nodeAffinity)}`));
  }
}
