import type { ClusterState } from '../cluster/cluster-state.js';
import { CORDONED, type NodeInfo, READY, VIRTUAL } from '../cluster/node-info.js';
import type { Amounts } from '../kubernetes/pod-requests.js';
import { doesNotTolerate } from '../kubernetes/taints.js';
import { getOrCreate } from '../lookup.js';

/** Whom a node takes: no pod, pods with tolerations, or any. */
type Openness = 'closed' | 'tainted' | 'open';

/** Nodes that differ only in what their pods request, as far as the figures go. `node` is the first of them. */
export interface AlikeNodes {
  node: NodeInfo;
  openness: Openness;
  slots: number[];
}

type ByOpenness = Partial<Record<Openness, AlikeNodes>>;

/** Nodes of one size share their lists of amounts. Virtual nodes advertise made-up capacity, so they are left out. */
export function groupAlike(state: ClusterState, slots: Iterable<number>): AlikeNodes[] {
  const groups: AlikeNodes[] = [];
  const latest = new Map<Amounts, ByOpenness>();
  for (const slot of slots) {
    const node = state.nodes.at(slot);
    if (!node || node.flags & VIRTUAL) continue;
    const openness = opennessOf(state, node, slot);
    const sameSize = getOrCreate(latest, node.allocatable, (): ByOpenness => ({}));
    const group = sameSize[openness];
    if (group?.node.capacity === node.capacity) group.slots.push(slot);
    else groups.push((sameSize[openness] = { node, openness, slots: [slot] }));
  }
  return groups;
}

function opennessOf(state: ClusterState, { flags, taints }: NodeInfo, slot: number): Openness {
  if ((flags & (READY | CORDONED)) !== READY || state.freeOn(slot, 'pods') <= 0n) return 'closed';
  return taints?.some((taint) => doesNotTolerate(taint, [])) ? 'tainted' : 'open';
}
