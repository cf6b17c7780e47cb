import { BindingRun } from './binding-run.js';
import { type NodeBound, runFilters } from './filters.js';
import { emptiness } from './node-resources.js';
import type { Occupancy, Placement } from './occupancy.js';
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
  return a.workload.key === b.workload.key && a.within?.name === b.within?.name;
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

/** Binds as many of the replicas as still fit, spread over the emptiest nodes as the scheduler tends to. */
export function bindHeld(occupancy: Occupancy, held: HeldRoom & Admitted): void {
  const { room, limits } = runFilters(occupancy, held, held.within, new Set());
  const scores = emptiness(occupancy, held.demand.requests);
  if (limits.length === 0) return occupancy.bind(held, spreadOut(room, scores, held.replicas));

  const order = emptiest(room.open(), scores, room.size);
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
