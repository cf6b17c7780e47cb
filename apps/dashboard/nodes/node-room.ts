import type { ClusterNode } from '#contracts/cluster.js';
import { percentage, readableAmount } from '#domain/kubernetes/readable.js';
import { doesNotTolerate } from '#domain/kubernetes/taints.js';
import { amountIn, isOfGauge, largestOf, type Share } from '../figures/gauges.js';

const MOST_GRADES = 6;

export interface Tile {
  node: ClusterNode;
  /** What a new pod could use here, if it tolerates the taints. */
  room: bigint;
  shade: string;
}

export interface RoomMap {
  tiles: Tile[];
  /** Roomiest first, and only shades that occur. A grade counts the nodes of the grades above it too. */
  legend: { shade: string; title: string; count: number }[];
  /** Over the nodes that are open. */
  total: bigint;
  largest: bigint;
  openCount: number;
  /** The room behind taints, which `total` leaves out. */
  tainted: bigint;
}

export function shareOn(
  { allocatable, requested, reserved }: ClusterNode,
  resource: string,
): Share | undefined {
  const share = { allocatable: amountIn(allocatable, resource), requested: amountIn(requested, resource) };
  if (share.allocatable === 0n) return undefined;
  return {
    resource,
    ...share,
    reserved: amountIn(reserved, resource),
    percent: percentage(share.requested, share.allocatable),
  };
}

/** What neither pods nor reservations hold. */
function freeOn({ available, reserved }: ClusterNode, resource: string): bigint {
  return largestOf([amountIn(available, resource) - amountIn(reserved, resource)]);
}

/** Why no pod can land here, whatever is available. */
export function closedBecause(node: ClusterNode): string | undefined {
  if (!node.ready) return 'Not ready';
  if (node.unschedulable) return 'Cordoned';
  return freeOn(node, 'pods') === 0n ? 'No pod slots' : undefined;
}

/** Whether a pod without tolerations is kept off. One that asks for a GPU is taken to tolerate that GPU's own taint. */
export function isTainted({ taints }: ClusterNode, resource?: string): boolean {
  return taints.some(
    (taint) => doesNotTolerate(taint, []) && !(resource === 'gpu' && isOfGauge(taint.key, 'gpu')),
  );
}

/**
 * The bounds between shades, largest first. They are powers of two, like common pod sizes, and of those the ones that
 * most nodes lie just above, so that one huge node does not put all the others into one shade.
 */
function gradesOf(rooms: bigint[], resource: string): bigint[] {
  const unit = resource === 'cpu' ? 125n : 1n;
  const counts = new Map<bigint, number>();
  for (const room of rooms.filter((each) => each >= unit)) {
    const grade = unit << BigInt((room / unit).toString(2).length - 1);
    counts.set(grade, (counts.get(grade) ?? 0) + 1);
  }
  return [...counts]
    .sort(([a, ofA], [b, ofB]) => ofB - ofA || Number(b - a))
    .slice(0, MOST_GRADES)
    .map(([grade]) => grade)
    .sort((a, b) => Number(b - a));
}

/** Covers the nodes that offer the resource. Virtual ones are left out, as in the cluster's figures. */
export function mapRoom(nodes: ClusterNode[], resource: string, toleratesTaints = false): RoomMap {
  const tiles = nodes
    .filter(({ virtual, allocatable }) => !virtual && amountIn(allocatable, resource) > 0n)
    .map((node): Tile => {
      if (closedBecause(node)) return { node, room: 0n, shade: 'closed' };
      const shade = !toleratesTaints && isTainted(node, resource) ? 'tainted' : 'full';
      return { node, room: freeOn(node, resource), shade };
    });
  const roomsOf = (shade: string): bigint[] =>
    tiles.filter((tile) => tile.shade === shade).map(({ room }) => room);
  const sum = (rooms: bigint[]): bigint => rooms.reduce((total, room) => total + room, 0n);

  const open = roomsOf('full');
  const grades = gradesOf(open, resource);
  for (const tile of tiles.filter(({ shade }) => shade === 'full')) {
    const grade = grades.findIndex((least) => tile.room >= least);
    if (grade >= 0) tile.shade = `grade-${grade}`;
  }
  const rest = roomsOf('full');
  const legend = [
    ...grades.map((grade, index) => ({
      shade: `grade-${index}`,
      title: `≥ ${readableAmount(resource, grade)}`,
      count: open.filter((room) => room >= grade).length,
    })),
    { shade: 'full', title: sum(rest) > 0n ? 'Less' : 'None', count: rest.length },
    { shade: 'tainted', title: 'Tainted', count: roomsOf('tainted').length },
    { shade: 'closed', title: 'Unschedulable', count: roomsOf('closed').length },
  ];
  return {
    tiles,
    legend: legend.filter(({ count }) => count > 0),
    total: sum(open),
    largest: largestOf(open),
    openCount: open.length,
    tainted: sum(roomsOf('tainted')),
  };
}
