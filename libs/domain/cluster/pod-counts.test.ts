import fc from 'fast-check';
import { expect, it } from 'vitest';
import { NO_NODE, PodCounts } from './pod-counts.js';

it('behaves as a Map without zeros, for few nodes and for many, and for any count', () => {
  const slots = fc.oneof(fc.integer({ min: NO_NODE, max: 90 }), fc.constant(2_000_000));
  const counts = fc.oneof(
    { weight: 400, arbitrary: fc.nat(4) },
    { weight: 3, arbitrary: fc.constantFrom(2 ** 24 - 1, 2 ** 24, Number.MAX_SAFE_INTEGER) },
  );
  const property = fc.property(
    fc.array(fc.tuple(slots, counts), { maxLength: 600, size: 'max' }),
    (steps) => {
      const [actual, expected] = [new PodCounts(), new Map<number, number>()];
      for (const [slot, count] of steps) {
        expect(actual.get(slot)).toBe(expected.get(slot));
        actual.set(slot, count);
        if (count > 0) expected.set(slot, count);
        else expected.delete(slot);
      }
      expect([actual.size, [...actual], [...actual.keys()]]).toEqual([
        expected.size,
        [...expected],
        [...expected.keys()],
      ]);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 60 });
});
