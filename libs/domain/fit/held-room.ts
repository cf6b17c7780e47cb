import type { NodeTable } from '../node-table.js';
import { BindingRun } from './binding-run.js';
import { type NodeBound, runFilters } from './filters.js';
import { emptiness } from './node-resources.js';
import { Occupancy, type Placement } from './occupancy.js';
import type { Admitted } from './quota.js';
import type { Room } from './room.js';
import type { Workload } from './workload.js';

/** Replicas that have been promised room and are not yet bound. */
export interface HeldRoom {
  workload: Workload;
  replicas: number;
  /** The node group that they were promised it in. */
  within?: NodeBound;
}

export function isSameRequest(a: Omit<HeldRoom, 'replicas'>, b: Omit<HeldRoom, 'replicas'>): boolean {
  return a.workload.key() === b.workload.key() && a.within?.name === b.within?.name;
}

/** Joins neighbouring entries for the same request, so that they are placed in one go. */
export function joinRuns(held: readonly HeldRoom[]): HeldRoom[] {
  const runs: HeldRoom[] = [];
  for (const entry of held) {
    const last = runs.at(-1);
    if (last && isSameRequest(last, entry)) last.replicas += entry.replicas;
    else if (entry.replicas > 0) runs.push({ ...entry });
  }
  return runs;
}

type Holder = HeldRoom & Admitted;

/** Reservations mostly come after those already placed, so the next query goes on from where the last one got to. */
const remembered = new WeakMap<NodeTable, { holders: Holder[]; occupancy: Occupancy }>();

/** The table with the held replicas bound: all the settled ones, and then the newest, whose number may still grow. */
export function occupancyWith(table: NodeTable, settled: Holder[], newest: Holder | undefined): Occupancy {
  const known = remembered.get(table);
  const isPrefix = known?.holders.every(
    (holder, index) => settled[index] && bindsAlike(holder, settled[index]),
  );
  const { holders, occupancy } = known && isPrefix ? known : { holders: [], occupancy: new Occupancy(table) };
  for (const holder of settled.slice(holders.length)) bindHeld(occupancy, holder);
  if (settled.length > 0) remembered.set(table, { holders: settled, occupancy });
  else remembered.delete(table);
  if (!newest) return occupancy;
  const copy = occupancy.copy();
  bindHeld(copy, newest);
  return copy;
}

/** A LimitRange or a node group can change while the table stays the same. */
function bindsAlike(a: Holder, b: Holder): boolean {
  return (
    isSameRequest(a, b) &&
    a.replicas === b.replicas &&
    String([...a.demand.requests]) === String([...b.demand.requests]) &&
    (a.within?.mask.every((inside, node) => inside === b.within?.mask[node]) ?? true)
  );
}

/** Binds as many of the replicas as still fit, spread over the emptiest nodes as the scheduler tends to. */
function bindHeld(occupancy: Occupancy, held: Holder): void {
  const { room, limits } = runFilters(occupancy, held, held.within, new Set());
  const scores = emptiness(occupancy, held.demand.requests);
  if (limits.length === 0) return occupancy.bind(held, spreadOut(room, scores, held.replicas));

  const order = emptiest(room.open(), scores, scores.length);
  const { placed } = new BindingRun(room, limits, order, held.replicas);
  occupancy.bind(
    held,
    new Map(order.filter((node) => placed[node]! > 0).map((node) => [node, placed[node]!])),
  );
}

function spreadOut(room: Room, scores: Float64Array, replicas: number): Placement {
  const placement: Placement = new Map();
  let open = room.open();
  for (let left = replicas; left > 0 && open.length > 0;) {
    if (left < open.length) open = emptiest(open, scores, left);
    const share = Math.floor(left / open.length);
    open = open.filter((node) => {
      const before = placement.get(node) ?? 0;
      const after = Math.min(before + share, room.perNode[node]!);
      placement.set(node, after);
      left -= after - before;
      return after < room.perNode[node]!;
    });
  }
  return placement;
}

/** The best `count` of the nodes, in order. A few are picked from many without sorting them all. */
function emptiest(nodes: readonly number[], scores: Float64Array, count: number): number[] {
  const best = (some: number[]): number[] =>
    some.sort((a, b) => scores[b]! - scores[a]! || a - b).slice(0, count);
  let kept: number[] = [];
  let bar = -Infinity;
  for (const node of nodes) {
    if (scores[node]! <= bar || kept.push(node) < 2 * count) continue;
    kept = best(kept);
    bar = scores[kept.at(-1)!]!;
  }
  return best(kept);
}
