import type { Member } from './members.js';
import type { Packing } from './packing.js';

const RANKS = 4;
/** Only the members that have the least room to spare are considered, so that the work does not grow with the square. */
const MAX_RIVALS = 4;

/** The share of its room that one copy takes. */
export const scarcityOf = ({ count, total }: Member): number => count / total;

/**
 * By slot: how much the other members lose for each replica of this one on the node, from 0 for nothing to
 * `RANKS - 1`. A pod of 1 GPU ranks a node with 2 free GPUs before one with 8, if another member needs 8.
 * The packing must be empty.
 */
export function rankNodes(packing: Packing, member: Member): Uint8Array {
  const { state, members } = packing.gang;
  const losses = new Float32Array(state.nodes.slotCount);
  const rivals = members.filter((other) => other !== member).sort((a, b) => scarcityOf(b) - scarcityOf(a));
  for (const rival of rivals.slice(0, MAX_RIVALS)) addLosses(packing, member, rival, losses);

  let [least, most] = [Infinity, 0];
  for (let node = 0; node < losses.length; node++) {
    const loss = losses[node]!;
    if (loss > 0 && loss < least) least = loss;
    if (loss > most) most = loss;
  }
  const ranks = new Uint8Array(losses.length);
  const scale = most > least ? (RANKS - 1) / (most - least) : 0;
  for (let node = 0; node < losses.length; node++) {
    if (losses[node]! > 0) ranks[node] = Math.min(RANKS - 1, 1 + (losses[node]! - least) * scale);
  }
  return ranks;
}

/** Those of the nodes that could take a replica of the member, by rank and then in the order given. */
export function inOrderOfRank({ alone }: Member, slots: Int32Array, ranks: Uint8Array): Int32Array {
  const next = new Int32Array(RANKS + 1);
  for (let at = 0; at < slots.length; at++) next[ranks[slots[at]!]! + 1]! += +(alone[slots[at]!]! > 0);
  for (let rank = 1; rank <= RANKS; rank++) next[rank]! += next[rank - 1]!;
  const ordered = new Int32Array(next[RANKS]!);
  for (let at = 0; at < slots.length; at++) {
    const node = slots[at]!;
    if (alone[node]! > 0) ordered[next[ranks[node]!]!++] = node;
  }
  return ordered;
}

/** Adds the share of a copy that the rival loses for each replica, if the member fills the node. */
function addLosses(packing: Packing, member: Member, rival: Member, losses: Float32Array): void {
  const shared = packing.needsOf(rival).flatMap(({ free, each }) => {
    const taken = packing.needsOf(member).find((need) => need.free === free)?.each;
    return taken ? [{ free, each, taken }] : [];
  });
  const weight = scarcityOf(rival);
  const [ours, theirs] = [member.alone, rival.alone];
  for (let node = 0; node < losses.length; node++) {
    const [replicas, before] = [ours[node]!, theirs[node]!];
    if (replicas === 0 || before === 0) continue;
    let after = before;
    for (let at = 0; at < shared.length; at++) {
      const { free, each, taken } = shared[at]!;
      const rest = free[node]! - replicas * taken;
      if (rest < after * each) after = Math.floor(rest / each);
    }
    losses[node]! += (weight * (before - after)) / replicas;
  }
}
