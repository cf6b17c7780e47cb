import type { ClusterNode } from '#contracts/cluster.js';
import { readableAmount } from '#domain/kubernetes/readable.js';
import { amountsOf, largestOf } from '../figures/gauges.js';

const MOST_GRADES = 5;

export interface Tile {
  node: ClusterNode;
  /** What a new pod could use here. */
  room: bigint;
  shade: string;
}

export interface RoomMap {
  tiles: Tile[];
  /** Roomiest first, and only shades that occur. */
  legend: { shade: string; title: string; count: number }[];
  total: bigint;
  largest: bigint;
}

export function amountIn(amounts: Record<string, string>, resource: string): bigint {
  return amountsOf(amounts, resource).reduce((sum, amount) => sum + amount, 0n);
}

/** Why no pod can land here, whatever is available. */
export function closedBecause({ ready, unschedulable, available }: ClusterNode): string | undefined {
  if (!ready) return 'Not ready';
  if (unschedulable) return 'Cordoned';
  return amountIn(available, 'pods') === 0n ? 'No pod slots' : undefined;
}

/** The bounds between shades: powers of two, like common pod sizes, down from the largest that fits on a node. */
function gradesUpTo(largest: bigint, resource: string): bigint[] {
  const grades: bigint[] = [];
  for (let grade = resource === 'cpu' ? 125n : 1n; grade <= largest; grade *= 2n) grades.unshift(grade);
  return grades.slice(0, MOST_GRADES);
}

/** Covers the nodes that offer the resource. Virtual ones are left out, as in the cluster's figures. */
export function mapRoom(nodes: ClusterNode[], resource: string): RoomMap {
  const rooms = nodes
    .filter(({ virtual, allocatable }) => !virtual && amountIn(allocatable, resource) > 0n)
    .map((node) => {
      const closed = closedBecause(node) !== undefined;
      return { node, closed, room: closed ? 0n : amountIn(node.available, resource) };
    });
  const largest = largestOf(rooms.map(({ room }) => room));
  const grades = gradesUpTo(largest, resource);
  const tiles = rooms.map(({ node, closed, room }) => {
    const grade = grades.findIndex((least) => room >= least);
    return { node, room, shade: closed ? 'closed' : grade < 0 ? 'full' : `grade-${grade}` };
  });

  const least = grades.at(-1) ?? 1n;
  const legend = [
    ...grades.map((grade, index) => ({
      shade: `grade-${index}`,
      title: `≥ ${readableAmount(resource, grade)}`,
    })),
    { shade: 'full', title: least > 1n ? `< ${readableAmount(resource, least)}` : 'None' },
    { shade: 'closed', title: 'Unschedulable' },
  ].map((entry) => ({ ...entry, count: tiles.filter(({ shade }) => shade === entry.shade).length }));

  return {
    tiles,
    legend: legend.filter(({ count }) => count > 0),
    total: tiles.reduce((sum, { room }) => sum + room, 0n),
    largest,
  };
}
