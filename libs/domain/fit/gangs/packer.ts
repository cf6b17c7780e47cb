// Looks for a packing of as many copies as possible. docs/gangs.md has a worked example.
import { ZONE } from '../../kubernetes/node-labels.js';
import { getOrCreate } from '../../lookup.js';
import { hasNewSharedClaim } from '../admission/admitted.js';
import { ceilingOf } from './ceiling.js';
import { domainsByLabel } from './domains.js';
import { ExactSearch } from './exact-search.js';
import type { Demand } from './fills.js';
import { type Gang, isPlain, type Member } from './members.js';
import { inOrderOfRank, rankNodes } from './node-ranks.js';
import { Packing } from './packing.js';
import { isGroup, membersOf, type Part, Region } from './parts.js';
import { type Order, ordersOf, STRATEGIES, STRATEGIES_FOR_ANY_ORDER, type Strategy } from './strategies.js';

export interface Packed {
  packing: Packing;
  copies: number;
  /** No packing holds more copies than this. */
  ceiling: number;
}

export function pack(gang: Gang, parts: readonly Part[], limit = Infinity): Packed {
  return new Packer(new Packing(gang), STRATEGIES).run(parts, limit);
}

/** One copy, with the room on its nodes that kube-scheduler could come to use. Undefined if none was found. */
export function packForAnyOrder(gang: Gang, parts: readonly Part[]): Packing | undefined {
  const { packing, copies } = new Packer(new Packing(gang), STRATEGIES_FOR_ANY_ORDER).run(parts, 1);
  return copies > 0 ? packing : undefined;
}

class Packer {
  private ranks: Uint8Array[] = [];
  private readonly rankedSlots = new Map<Region, Int32Array[]>();
  private readonly exact?: ExactSearch;
  private readonly orders = new Map<readonly Part[], Order[]>();
  /** Stays true while every search has ended at a count that cannot be passed. */
  private isBest: boolean;

  constructor(
    private readonly packing: Packing,
    private readonly strategies: readonly Strategy[],
  ) {
    this.isBest = strategies === STRATEGIES && packing.gang.members.every(isPlain);
    if (this.isBest) this.exact = new ExactSearch(packing);
  }

  run(parts: readonly Part[], limit: number): Packed {
    const { packing } = this;
    const { state, members } = packing.gang;
    const region = new Region(state.nodes.order);
    const ceiling = Math.min(limit, ceilingOf(packing, parts, region));
    if (ceiling === 0) return { packing, copies: 0, ceiling };
    this.ranks = members.map((member) => rankNodes(packing, member));
    let copies = this.placeMost(parts, region, ceiling, ceiling);
    if (copies < ceiling && members.some(({ request }) => hasNewSharedClaim(request)))
      copies = this.tryEachZone(parts, region, copies, ceiling);
    return { packing, copies, ceiling: this.isBest && !packing.isSpent ? copies : ceiling };
  }

  /** The emptiest node draws a new shared claim to its zone, and another may have room for more than is placed. */
  private tryEachZone(parts: readonly Part[], region: Region, placed: number, ceiling: number): number {
    const { packing } = this;
    let best = { copies: placed, steps: packing.undo(0) };
    for (const zone of region.dividedBy(domainsByLabel(packing.gang.state.nodes, ZONE))) {
      if (best.copies === ceiling || packing.isSpent || zone.slots.length === region.slots.length) break;
      const found = { copies: this.placeMost(parts, zone, ceiling), steps: packing.undo(0) };
      if (found.copies > best.copies) best = found;
    }
    packing.redo(best.steps);
    return best.copies;
  }

  /** Places as many copies of the parts as it can, up to the limit, and gives their number. */
  private placeMost(parts: readonly Part[], region: Region, limit: number, known?: number): number {
    const { packing } = this;
    const [only] = parts;
    if (parts.length === 1 && isGroup(only!)) {
      let copies = 0;
      for (const domain of region.dividedBy(only.domains)) {
        if (copies === limit || packing.isSpent) break;
        copies += this.placeMost(only.parts, domain, limit - copies);
      }
      return copies;
    }

    const ceiling = Math.min(limit, known ?? ceilingOf(packing, parts, region));
    const { mark } = packing;
    let best = { copies: 0, steps: [] as number[] };
    for (const [turn, order] of this.ordersOf(parts).entries()) {
      // The first strategy starts from the top, and the others by trying for one copy more.
      let [copies, tooMany, stride] = [turn === 0 ? ceiling : best.copies + 1, ceiling + 1, 0.5];
      while (copies > best.copies && copies < tooMany && !packing.isSpent) {
        const missing = this.attempt(order, region, copies);
        if (missing === 0 && copies === ceiling) return copies;
        const steps = packing.undo(mark);
        if (missing === 0) best = { copies, steps };
        else tooMany = copies;
        // The answer is seldom far from what a failure was short by, so this takes fewer attempts than halving.
        const middle = Math.floor((best.copies + tooMany) / 2);
        copies = missing > 0 ? Math.max(middle, tooMany - missing) : Math.min(middle, copies + (stride *= 2));
      }
    }
    while (best.copies < ceiling && this.placeExactly(parts, region, best.copies + 1))
      best = { copies: best.copies + 1, steps: packing.undo(mark) };
    packing.redo(best.steps);
    return best.copies;
  }

  /** Gives 0 if all the copies were placed. Otherwise, by how many the first part that failed fell short. */
  private attempt({ parts, fill }: Order, region: Region, copies: number): number {
    for (const part of parts) {
      const missing = isGroup(part)
        ? copies - this.placeMost([part], region, copies)
        : fill(this.packing, this.demandOf(part, region, copies)) / part.count;
      if (missing > 0) return Math.ceil(missing);
    }
    return 0;
  }

  private demandOf(member: Member, region: Region, copies: number): Demand {
    const known = getOrCreate(this.rankedSlots, region, () => []);
    const slots = (known[member.index] ??= inOrderOfRank(member, region.slots, this.ranks[member.index]!));
    this.packing.spend(slots.length);
    return { member, replicas: copies * member.count, slots };
  }

  private placeExactly(parts: readonly Part[], { slots }: Region, copies: number): boolean {
    const members = this.ordersOf(parts)[0]!.parts.flatMap(membersOf);
    const found = parts.some(isGroup) ? undefined : this.exact?.place(members, copies, slots);
    if (found === undefined) this.isBest = false;
    return found === true;
  }

  private ordersOf(parts: readonly Part[]): Order[] {
    return getOrCreate(this.orders, parts, () => ordersOf(parts, this.strategies));
  }
}
