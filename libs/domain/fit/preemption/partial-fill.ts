// Where replicas go when a quota or a spread stops them before every node is full. They fill the free room, and then go
// round the nodes, starting with those that run the pods of lowest priority. That is close to what kube-scheduler
// does, without comparing nodes for each replica.
import type { ClusterState } from '../../cluster/cluster-state.js';
import { BindingRun } from '../counting/binding-run.js';
import { allowanceOf, type DomainLimit } from '../counting/domain-limits.js';
import type { Cycle } from '../filters/filter.js';

export interface Fill {
  /** By slot. */
  placed: Float64Array;
  total: number;
  /** False if it gave up while more replicas might have fitted. */
  complete: boolean;
}

/** `cycle` is without the lower pods, and `state` is with them. */
export function fillFreeRoomFirst(
  state: ClusterState,
  cycle: Cycle,
  limits: readonly DomainLimit[],
  wanted: number,
): Fill {
  const { feasible } = cycle;
  const order = byLowestPriority(state, feasible.open());
  const stages = [freeRoom(state, cycle, order), feasible.replicas];
  const [limit, second] = limits;
  if (!limit)
    return pour(stages, order, new Int32Array(feasible.replicas.length), Float64Array.of(wanted), 0);
  if (!second) {
    const { allowed } = allowanceOf(feasible, limit);
    const fill = pour(stages, order, limit.codes, allowed, Infinity);
    if (fill.total <= wanted) return fill;
  }
  return bindInStages(stages, order, limits, wanted);
}

function freeRoom(state: ClusterState, { feasible, resources }: Cycle, nodes: Int32Array): Float64Array {
  const room = feasible.replicas.slice();
  for (const [resource, amount] of resources.requests) {
    const [free, each] = [state.free(resource), Number(amount)];
    for (let index = 0; index < nodes.length; index++) {
      const node = nodes[index]!;
      if (free[node]! < room[node]! * each) room[node] = Math.max(0, Math.floor(free[node]! / each));
    }
  }
  return room;
}

/** Shares out each domain's allowance evenly among its nodes, up to one stage's room and then up to the next's. */
function pour(
  stages: readonly Float64Array[],
  order: Int32Array,
  codes: Int32Array,
  allowed: Float64Array,
  outsideDomains: number,
): Fill {
  const placed = new Float64Array(codes.length);
  // Shifted by one, since -1 is the code of a node in no domain.
  const left = new Float64Array(allowed.length + 1).fill(outsideDomains, 0, 1);
  left.set(allowed, 1);
  const shares = new Float64Array(left.length);
  const open = new Int32Array(order.length);
  let total = 0;
  for (const room of stages) {
    open.set(order);
    for (let length = order.length; length > 0;) {
      shares.fill(0);
      for (let index = 0; index < length; index++) shares[codes[open[index]!]! + 1]!++;
      for (let domain = 0; domain < shares.length; domain++)
        shares[domain] = Math.max(1, Math.floor(left[domain]! / shares[domain]!));
      let kept = 0;
      for (let index = 0; index < length; index++) {
        const node = open[index]!;
        const domain = codes[node]! + 1;
        const more = Math.min(room[node]! - placed[node]!, shares[domain]!, left[domain]!);
        if (more <= 0) continue;
        total += more;
        left[domain]! -= more;
        if ((placed[node]! += more) < room[node]!) open[kept++] = node;
      }
      length = kept;
    }
  }
  return { placed, total, complete: true };
}

function bindInStages(
  stages: readonly Float64Array[],
  order: Int32Array,
  limits: readonly DomainLimit[],
  wanted: number,
): Fill {
  const fill = { placed: new Float64Array(stages[0]!.length), total: 0, complete: true };
  const live = limits.map((limit) => ({ ...limit, counts: limit.counts.slice() }));
  for (const room of stages) {
    const left = room.map((most, node) => most - fill.placed[node]!);
    const { placed, total, complete } = new BindingRun(left, live, order, wanted - fill.total);
    for (let index = 0; index < order.length; index++) {
      const node = order[index]!;
      fill.placed[node]! += placed[node]!;
      for (const { codes, counts } of live) if (codes[node]! >= 0) counts[codes[node]!]! += placed[node]!;
    }
    fill.total += total;
    fill.complete = complete;
  }
  return fill;
}

function byLowestPriority(state: ClusterState, nodes: Int32Array): Int32Array {
  const { lowest } = state.priorities.byNode();
  const byPriority = new Map<number, number[]>();
  for (let index = 0; index < nodes.length; index++) {
    const node = nodes[index]!;
    const priority = lowest[node] ?? Infinity;
    if (!byPriority.get(priority)?.push(node)) byPriority.set(priority, [node]);
  }
  const order = new Int32Array(nodes.length);
  let length = 0;
  for (const [, some] of [...byPriority].sort(([a], [b]) => a - b)) {
    order.set(some, length);
    length += some.length;
  }
  return order;
}
