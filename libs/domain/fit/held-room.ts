import type { NodeTable } from '../cluster/node-table.js';
import { BindingRun } from './counting/binding-run.js';
import { type NodeScope, runFilters } from './filters/filters.js';
import { leastAllocatedScores } from './filters/node-resources.js';
import { Occupancy, type Placement } from './occupancy.js';
import type { Admitted } from './admission/quota.js';
import type { Room } from './room.js';
import type { Workload } from '../workload/workload.js';

/** Replicas that have been promised room and are not yet bound. */
export interface HeldRoom {
  workload: Workload;
  replicas: number;
  /** The node group that they were promised it in. */
  within?: NodeScope;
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
const repacked: typeof remembered = new WeakMap();

/** The table with the held replicas bound: all the settled ones, and then the newest, whose number may still grow. */
export function occupancyWith(table: NodeTable, settled: Holder[], newest: Holder | undefined): Occupancy {
  const occupancy = bindInOrder(table, settled, newest);
  return occupancy.isOvercommitted ? bindTightestFirst(table, settled.concat(newest ?? [])) : occupancy;
}

/** Once a reservation has ended or the nodes have changed, an older one may land on the room that a newer one had. */
function bindTightestFirst(table: NodeTable, holders: Holder[]): Occupancy {
  const known = repacked.get(table);
  const isSame =
    known?.holders.length === holders.length &&
    known.holders.every((holder, index) => bindsAlike(holder, holders[index]!));
  if (isSame) return known.occupancy;

  const occupancy = new Occupancy(table);
  const places = new Map(
    holders.map((each) => [each, runFilters(occupancy, each, each.within, new Set()).room.total()]),
  );
  for (const holder of holders.toSorted((a, b) => places.get(a)! - places.get(b)!))
    bindHeld(occupancy, holder);
  repacked.set(table, { holders, occupancy });
  return occupancy;
}

function bindInOrder(table: NodeTable, settled: Holder[], newest: Holder | undefined): Occupancy {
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

/** Spreads the replicas over the emptiest nodes, as the scheduler tends to. Those that fit nowhere still cost. */
function bindHeld(occupancy: Occupancy, held: Holder): void {
  const { room, limits } = runFilters(occupancy, held, held.within, new Set());
  const scores = leastAllocatedScores(occupancy, held.demand.requests);
  let placement: Placement;
  if (limits.length === 0) {
    placement = spreadOut(room, scores, held.replicas);
  } else {
    const order = emptiest(room.open(), scores, scores.length);
    const { placed } = new BindingRun(room, limits, order, held.replicas);
    placement = new Map(order.filter((node) => placed[node]! > 0).map((node) => [node, placed[node]!]));
  }
  occupancy.bind(held, placement);
  const unplaced = [...placement.values()].reduce((left, count) => left - count, held.replicas);
  if (unplaced > 0) occupancy.overcommit(held, unplaced, room.nodes);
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
