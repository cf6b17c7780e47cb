import type { ClusterFit, FitAnswer } from '#contracts/fit.js';
import { NONE, observedCell } from './cells.js';
import { reasonsCell } from './fit-notes.js';
import type { Cell, Column } from './table.js';
import { printable } from './terminal.js';

const SHORT_DOMAINS = 3;

/** Replicas, or whole copies where pods are of no use singly. */
export function countOf({ replicas, copies, topology }: ClusterFit): number | undefined {
  return topology ? copies : (replicas ?? copies);
}

export function fitColumns({ clusters, workload }: FitAnswer, isWide: boolean): Column<ClusterFit>[] {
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
    [true, 'OBSERVED', observedCell],
    [true, 'LIMITED BY', ({ reasons }) => reasonsCell(reasons, isWide)],
  ];
  return columns.flatMap(([isShown, header, cell]) => (isShown ? [{ header, cell }] : []));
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
