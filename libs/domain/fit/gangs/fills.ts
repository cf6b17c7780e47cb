// Ways to put so many of a member's replicas on some nodes.
import { BindingRun } from '../counting/binding-run.js';
import { isPlain, type Member } from './members.js';
import type { Packing } from './packing.js';

export interface Demand {
  member: Member;
  replicas: number;
  /** The nodes to use, the best first. */
  slots: Int32Array;
}

/** Gives how many of the replicas found no room. */
export type Fill = (packing: Packing, demand: Demand) => number;

/** Fills one node after another. */
export const densely: Fill = (packing, demand) => {
  const { member, slots } = demand;
  if (!isPlain(member)) return underRules(packing, demand, (room) => room);
  let missing = demand.replicas;
  for (let at = 0; at < slots.length && missing > 0; at++) {
    const node = slots[at]!;
    const replicas = Math.min(missing, packing.room(member, node));
    if (replicas > 0) packing.put(member, node, replicas);
    missing -= replicas;
  }
  return missing;
};

/** Takes the same share of every node's room, which leaves some of each for the next member. */
export const evenly: Fill = (packing, demand) => {
  const { member, slots } = demand;
  let total = 0;
  for (let at = 0; at < slots.length; at++) total += packing.room(member, slots[at]!);
  const share = Math.min(1, demand.replicas / total);
  if (!isPlain(member)) {
    const missing = underRules(packing, demand, (room) => Math.ceil(room * share));
    return missing && densely(packing, { ...demand, replicas: missing });
  }
  let [missing, owed] = [demand.replicas, 0.5];
  for (let at = 0; at < slots.length && missing > 0; at++) {
    const node = slots[at]!;
    const room = packing.room(member, node);
    const replicas = Math.min(missing, room, Math.floor((owed += room * share)));
    if (replicas > 0) packing.put(member, node, replicas);
    owed -= replicas;
    missing -= replicas;
  }
  return missing && densely(packing, { ...demand, replicas: missing });
};

/**
 * For one copy. On each node that it uses, it takes room for as many replicas as kube-scheduler could put there,
 * so that no choice of the scheduler among these nodes can take what another member needs.
 */
export const forAnyOrder: Fill = (packing, demand) => {
  const { member } = demand;
  const worstOn = (node: number): number => Math.min(member.count, member.alone[node]!);
  const start = packing.mark;
  const slots = demand.slots.filter((node) => packing.room(member, node) >= worstOn(node));
  const missing = densely(packing, { ...demand, slots });
  const counts = packing.countsOf(member);
  if (!isPlain(member)) {
    // The replicas that keep to its rules stay first, since a reservation holds those.
    for (const [node, count] of counts)
      if (count < worstOn(node)) packing.put(member, node, worstOn(node) - count);
    return missing;
  }
  const nodes = [...counts.keys()];
  packing.undo(start);
  let surplus = nodes.reduce((sum, node) => sum + worstOn(node), -member.count);
  for (const node of nodes) {
    if (worstOn(node) <= surplus) surplus -= worstOn(node);
    else packing.put(member, node, worstOn(node));
  }
  return missing;
};

/** Binds under the member's limits and its rules about other members, with at most `most(room)` on a node. */
function underRules(packing: Packing, demand: Demand, most: (room: number) => number): number {
  const { member, slots } = demand;
  const { replicas, limits } = packing.roomUnderRules(member, slots);
  const order = slots.filter((node) => replicas[node]! > 0);
  for (const node of order) replicas[node] = most(replicas[node]!);
  const run = limits.length > 0 && new BindingRun(replicas, limits, order, demand.replicas);
  const placed = run ? run.placed : replicas;
  if (run) packing.spend(run.steps);

  let missing = demand.replicas;
  for (const node of order) {
    const taken = Math.min(missing, placed[node]!);
    if (taken > 0) packing.put(member, node, taken);
    missing -= taken;
  }
  return missing;
}
