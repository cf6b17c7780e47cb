import fc from 'fast-check';
import { expect, it } from 'vitest';
import { divide } from './division.js';
import { apportion, type Claim } from './webster.js';

const RUNS = { seed: 4, numRuns: 1000 };
const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);
const divided = fc.constantFrom('StaticWeight', 'FreeRoom', 'Aggregated');
const takers = (mostCurrent: number) =>
  fc.array(
    fc
      .tuple(fc.nat(mostCurrent), fc.nat(30), fc.integer({ min: 1, max: 15 }))
      .map(([current, fit, weight]) => ({ current, room: current + fit || 1, weight })),
    { maxLength: 8 },
  );

/** The method as it is defined, a unit at a time, in exact arithmetic. */
function unitByUnit(total: number, claims: Claim[]) {
  const shares = claims.map(({ least }) => least);
  const product = (a: number, b: number) => BigInt(claims[a]!.weight) * BigInt(2 * shares[b]! + 1);
  while (sum(shares) < total) {
    const open = [...claims.keys()].filter((index) => shares[index]! < claims[index]!.most);
    if (open.length === 0) break;
    shares[open.reduce((best, index) => (product(index, best) > product(best, index) ? index : best))]!++;
  }
  return shares;
}

it("gives Sainte-Laguë's textbook result, where D'Hondt's would be 4, 2, 1", () => {
  const claims = [53_000, 24_000, 23_000].map((weight) => ({ weight, least: 0, most: 7 }));
  expect(apportion(7, claims)).toEqual([3, 2, 2]);
});

it("equals Webster's method done a unit at a time, ties and huge weights included", () => {
  const weight = fc.oneof(fc.integer({ min: 1, max: 15 }), fc.constantFrom(1e6, 1e6 - 1, 2 ** 53 - 1));
  const claim = fc
    .tuple(weight, fc.nat(5), fc.nat(60))
    .map(([weight, least, more]) => ({ weight, least, most: least + more }));
  fc.assert(
    fc.property(fc.array(claim, { maxLength: 8 }), fc.nat(150), (claims, more) => {
      const total = sum(claims.map(({ least }) => least)) + more;
      expect(apportion(total, claims)).toEqual(unitByUnit(total, claims));
    }),
    RUNS,
  );
});

it('divides a million replicas exactly', () => {
  const claims = [1, 1, 1].map((weight) => ({ weight, least: 0, most: 1e6 }));
  expect(apportion(1e6, claims)).toEqual([333_334, 333_333, 333_333]);
});

it('places all that there is room for, within each room, and moves no more than the change in total', () => {
  fc.assert(
    fc.property(fc.nat(150), divided, takers(12), (replicas, division, all) => {
      const shares = divide(replicas, division, all);
      expect(sum(shares)).toBe(Math.min(replicas, sum(all.map(({ room }) => room))));
      expect(shares.filter((share, index) => share < 0 || share > all[index]!.room)).toEqual([]);
      const moved = sum(shares.map((share, index) => Math.abs(share - all[index]!.current)));
      expect(moved).toBe(Math.abs(sum(shares) - sum(all.map(({ current }) => current))));
    }),
    RUNS,
  );
});

it('aggregates into as few clusters as any subset that holds the replicas', () => {
  fc.assert(
    fc.property(fc.nat(100), takers(0), (replicas, all) => {
      const shares = divide(replicas, 'Aggregated', all);
      const sizes = Array.from({ length: 2 ** all.length }, (_unused, mask) =>
        all.filter((_taker, bit) => mask & (1 << bit)),
      )
        .filter((subset) => sum(subset.map(({ room }) => room)) >= sum(shares))
        .map(({ length }) => length);
      expect(shares.filter(Boolean).length).toBe(Math.min(...sizes));
    }),
    { ...RUNS, numRuns: 200 },
  );
});
