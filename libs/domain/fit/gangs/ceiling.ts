import { getOrCreate } from '../../lookup.js';
import type { Member } from './members.js';
import type { Packing } from './packing.js';
import { isGroup, membersOf, type Part, type Region } from './parts.js';

/** A number of further copies that no packing of the parts into the region can pass. */
export function ceilingOf(packing: Packing, parts: readonly Part[], region: Region): number {
  let ceiling = Infinity;
  for (const part of parts) {
    ceiling = Math.min(ceiling, aloneIn(packing, part, region));
    if (ceiling === 0) return 0;
  }
  return parts.length > 1 ? Math.min(ceiling, pooled(packing, parts.flatMap(membersOf), region)) : ceiling;
}

function aloneIn(packing: Packing, part: Part, region: Region): number {
  let sum = 0;
  if (isGroup(part)) {
    for (const domain of region.dividedBy(part.domains)) sum += ceilingOf(packing, part.parts, domain);
    return sum;
  }
  const { slots } = region;
  packing.spend(slots.length);
  for (let at = 0; at < slots.length; at++) sum += packing.room(part, slots[at]!);
  return Math.floor(Math.min(sum, part.total, Number.MAX_SAFE_INTEGER) / part.count);
}

/** Divides what the members could use of each resource by what one copy takes of it. */
function pooled(packing: Packing, members: readonly Member[], { slots }: Region): number {
  const users = new Map<Float64Array, { alone: Float64Array; each: number; count: number }[]>();
  for (const member of members) {
    for (const { free, each } of packing.needsOf(member))
      getOrCreate(users, free, () => []).push({ alone: member.alone, each, count: member.count });
  }
  let ceiling = Infinity;
  for (const [free, some] of users) {
    if (some.length < 2) continue;
    let usable = 0;
    for (let at = 0; at < slots.length; at++) {
      const node = slots[at]!;
      let most = 0;
      for (let user = 0; user < some.length; user++) most += some[user]!.alone[node]! * some[user]!.each;
      if (most > 0) usable += Math.min(most, free[node]!);
    }
    const perCopy = some.reduce((sum, { each, count }) => sum + each * count, 0);
    ceiling = Math.min(ceiling, Math.floor(usable / perCopy));
  }
  return ceiling;
}
