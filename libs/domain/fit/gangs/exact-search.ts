import type { Member } from './members.js';
import type { Packing } from './packing.js';

const MAX_NODES = 32;
const MAX_MEMBERS = 8;
/** For one cluster. */
const MAX_STEPS = 20_000;

/** Tries every way to divide plain members' replicas among a few nodes. */
export class ExactSearch {
  private steps = 0;

  constructor(private readonly packing: Packing) {}

  /** Places the copies and gives true, or gives false if no packing holds them, or undefined if there are too many to try. */
  place(members: readonly Member[], copies: number, slots: Int32Array): boolean | undefined {
    const { packing } = this;
    if (members.length > MAX_MEMBERS || this.steps > MAX_STEPS) return undefined;
    const nodes: number[] = [];
    for (const node of slots) {
      if (members.some((member) => packing.room(member, node) > 0) && nodes.push(node) > MAX_NODES)
        return undefined;
    }

    const missing = members.map(({ count }) => count * copies);
    /** For each member, its room on the nodes from each position on. */
    const roomFrom = members.map((member) => {
      const sums = [0];
      for (const node of nodes.toReversed()) sums.unshift(sums[0]! + packing.room(member, node));
      return sums;
    });
    const failed = new Set<string>();

    const fillFrom = (position: number): boolean => {
      if (missing.every((replicas) => replicas === 0)) return true;
      const key = `${position} ${missing.join()}`;
      if (position === nodes.length || failed.has(key)) return false;
      if (fillNode(position, 0)) return true;
      failed.add(key);
      return false;
    };

    const fillNode = (position: number, turn: number): boolean => {
      const [node, member] = [nodes[position]!, members[turn]];
      // Filling a node further never hurts, so only ways that leave no room for a missing replica are followed.
      if (!member)
        return (
          members.every((each, at) => !missing[at] || !packing.room(each, node)) && fillFrom(position + 1)
        );
      const most = Math.min(missing[turn]!, packing.room(member, node));
      const fewest = Math.max(
        turn === members.length - 1 ? most : 0,
        missing[turn]! - roomFrom[turn]![position + 1]!,
      );
      for (let replicas = most; replicas >= fewest && this.steps++ <= MAX_STEPS; replicas--) {
        const { mark } = packing;
        if (replicas > 0) packing.put(member, node, replicas);
        missing[turn]! -= replicas;
        if (fillNode(position, turn + 1)) return true;
        missing[turn]! += replicas;
        packing.undo(mark);
      }
      return false;
    };

    return fillFrom(0) || (this.steps > MAX_STEPS ? undefined : false);
  }
}
