// Where replicas go when a quota or a spread stops them before every node is full.
import type { ClusterState } from '../../cluster/cluster-state.js';
import { getOrCreate } from '../../lookup.js';
import { BindingRun } from '../counting/binding-run.js';
import type { DomainLimit } from '../counting/domain-limits.js';
import type { Cycle } from '../filters/filter.js';

/**
 * Fills the free room, and then goes round the nodes, starting with those that run the pods of lowest priority. That is
 * close to what kube-scheduler does, without comparing nodes for each replica. `cycle` is without the lower pods, and
 * `state` is with them.
 */
export function placeFreeRoomFirst(
  state: ClusterState,
  { feasible, resources }: Cycle,
  limits: readonly DomainLimit[],
  wanted: number,
): { placed: Float64Array; total: number; complete: boolean } {
  const order = byLowestPriority(state, feasible.open());
  const room = feasible.replicas.slice();
  for (const [resource, amount] of resources.requests) {
    const [free, each] = [state.free(resource), Number(amount)];
    for (let index = 0; index < order.length; index++) {
      const node = order[index]!;
      room[node] = Math.min(room[node]!, Math.max(0, Math.floor(free[node]! / each)));
    }
  }
  const binding = limits.length > 0 ? limits : [noLimit(room.length)];
  const first = new BindingRun(room, binding, order, wanted);

  const { placed } = first;
  const after = binding.map((limit) => ({ ...limit, counts: limit.counts.slice() }));
  for (let index = 0; index < order.length; index++) {
    const node = order[index]!;
    room[node] = feasible.replicas[node]! - placed[node]!;
    for (const { codes, counts } of after) if (codes[node]! >= 0) counts[codes[node]!]! += placed[node]!;
  }
  const second = new BindingRun(room, after, order, wanted - first.total);
  for (let node = 0; node < placed.length; node++) placed[node]! += second.placed[node]!;
  return { placed, total: first.total + second.total, complete: second.complete };
}

function byLowestPriority(state: ClusterState, nodes: Int32Array): Int32Array {
  const pods = state.priorities.byNode();
  const byPriority = new Map<number, number[]>();
  for (const node of nodes) {
    const pairs = pods.on(node);
    const lowest = pairs.length > 0 ? pods.priorities[pairs[pairs.length - 2]!]! : Infinity;
    getOrCreate(byPriority, lowest, () => []).push(node);
  }
  const order = new Int32Array(nodes.length);
  let length = 0;
  for (const [, some] of [...byPriority].sort(([a], [b]) => a - b)) {
    order.set(some, length);
    length += some.length;
  }
  return order;
}

function noLimit(slots: number): DomainLimit {
  const codes = new Int32Array(slots).fill(-1);
  return { reason: '', codes, distinct: 0, counts: new Float64Array(), counted: [], maxSkew: 1 };
}
