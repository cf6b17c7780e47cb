// A gang as a tree. "The workers in one rack, and all pods in one zone" is zone(launcher, rack(workers)).
import { getOrCreate } from '../../lookup.js';
import type { Domains } from './domains.js';
import type { Member } from './members.js';

/** In each copy, the pods of these members are in one of the domains. */
export interface Together {
  members: Member[];
  domains: Domains;
}

export interface Group extends Together {
  parts: Part[];
}

export type Part = Member | Group;

export const isGroup = (part: Part): part is Group => 'parts' in part;

export const membersOf = (part: Part): Member[] => (isGroup(part) ? part.members : [part]);

/** Of any two rules, one has all of the other's members or none of them. */
export function partsOf(members: readonly Member[], rules: readonly Together[]): Part[] {
  const [widest, ...rest] = rules.toSorted(
    (a, b) => b.members.length - a.members.length || a.domains.names.length - b.domains.names.length,
  );
  if (!widest) return [...members];
  const isInside = (member: Member): boolean => widest.members.includes(member);
  const inner = rest.filter((rule) => rule.members.some(isInside));
  return [
    { ...widest, parts: partsOf(widest.members, inner) },
    ...partsOf(
      members.filter((member) => !isInside(member)),
      rest.filter((rule) => !inner.includes(rule)),
    ),
  ];
}

/** Some of a cluster's nodes. */
export class Region {
  private divisions?: Map<Domains, Region[]>;

  /** `slots` is in order of name. */
  constructor(readonly slots: Int32Array) {}

  /** A region for each domain that has nodes here, in the order of their first nodes. */
  dividedBy(domains: Domains): Region[] {
    return getOrCreate((this.divisions ??= new Map<Domains, Region[]>()), domains, () =>
      this.divide(domains),
    );
  }

  private divide({ codes, names }: Domains): Region[] {
    const { slots } = this;
    const sizes = new Int32Array(names.length);
    const order: number[] = [];
    for (let at = 0; at < slots.length; at++) {
      const code = codes[slots[at]!]!;
      if (code >= 0 && sizes[code]!++ === 0) order.push(code);
    }
    const [sorted, next] = [new Int32Array(slots.length), new Int32Array(names.length)];
    let end = 0;
    const regions = order.map(
      (code) => new Region(sorted.subarray((next[code] = end), (end += sizes[code]!))),
    );
    for (let at = 0; at < slots.length; at++) {
      const code = codes[slots[at]!]!;
      if (code >= 0) sorted[next[code]!++] = slots[at]!;
    }
    return regions;
  }
}
