import type { ClusterState } from '../cluster/cluster-state.js';
import { CORDONED, type NodeInfo, READY, VIRTUAL } from '../cluster/node-info.js';
import { doesNotTolerate } from '../kubernetes/taints.js';
import { getOrCreate } from '../lookup.js';

/** Whom a node takes: no pod, pods with tolerations, or any. */
export type Openness = 'closed' | 'tainted' | 'open';

/** Virtual nodes advertise made-up capacity, so they are left out. */
export function byOpenness(state: ClusterState, slots: Iterable<number>): Map<Openness, number[]> {
  const groups = new Map<Openness, number[]>();
  for (const slot of slots) {
    const node = state.nodes.at(slot);
    if (node && !(node.flags & VIRTUAL))
      getOrCreate(groups, opennessOf(state, node, slot), () => []).push(slot);
  }
  return groups;
}

function opennessOf(state: ClusterState, { flags, taints }: NodeInfo, slot: number): Openness {
  if ((flags & (READY | CORDONED)) !== READY || state.freeOn(slot, 'pods') <= 0n) return 'closed';
  return taints?.some((taint) => doesNotTolerate(taint, [])) ? 'tainted' : 'open';
}
