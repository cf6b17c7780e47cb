import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { InvalidInput } from '../invalid-input.js';
import { formatAmount, isQuantity, parseAmount, parseFormatted, parseQuantity } from './quantity.js';

describe('quantities', () => {
  it.each([
    ['memory', '15961844721600m', 15961844722n],
    ['memory', '3145728e3', 3145728000n],
    ['memory', '1.5Gi', 1610612736n],
    ['memory', '8Ei', 2n ** 63n],
    ['memory', '1E', 10n ** 18n],
    ['memory', '1E3', 1000n],
    ['memory', '12e-1', 2n],
    ['memory', '9007199254740993', 9007199254740993n],
    ['pods', '1k', 1000n],
    ['cpu', '.5', 500n],
    ['cpu', '5.', 5000n],
    ['cpu', '+1', 1000n],
    ['cpu', '0.1', 100n],
    ['cpu', '1n', 1n],
    ['cpu', '1500u', 2n],
    ['cpu', '1e-64', 1n],
    ['cpu', '0', 0n],
  ])('reads %s %s as %i', (resource, text, amount) => {
    expect(parseAmount(resource, text)).toBe(amount);
  });

  it.each(['', '1K', '1ki', 'Gi', '.', '1e', '1 Gi', '1GB', '0x10', '1e3Ki', '1,5', '1e65', '1'.repeat(65)])(
    'refuses %j',
    (text) => {
      expect(() => parseQuantity(text)).toThrow(InvalidInput);
    },
  );

  it('round-trips every amount', () => {
    const amounts = fc.bigInt(0n, 10n ** 40n);
    const property = fc.property(fc.constantFrom('cpu', 'memory'), amounts, (resource, amount) => {
      const text = formatAmount(resource, amount);
      expect([parseAmount(resource, text), parseFormatted(text)]).toEqual([amount, amount]);
    });
    fc.assert(property, { seed: 1 });
  });

  it('agrees with floating point on any text that it takes, and refuses the rest as invalid', () => {
    const pieces = fc.array(fc.constantFrom(...'0159.+-eEimkKG ', 'Mi'), { maxLength: 6 });
    const factors: Record<string, number> = {
      '': 1,
      m: 1e-3,
      k: 1e3,
      G: 1e9,
      E: 1e18,
      Ki: 2 ** 10,
      Mi: 2 ** 20,
      Gi: 2 ** 30,
      Ei: 2 ** 60,
    };
    const property = fc.property(pieces, (parts) => {
      const text = parts.join('');
      if (!isQuantity(text)) return void expect(() => parseQuantity(text)).toThrow(InvalidInput);
      const suffix = /[a-zA-Z]*$/.exec(text)![0];
      const nanos = Number(text.slice(0, text.length - suffix.length)) * factors[suffix]! * 1e9;
      expect(Math.abs(Number(parseQuantity(text)) - nanos)).toBeLessThanOrEqual(1 + Math.abs(nanos) * 1e-12);
    });
    fc.assert(property, { seed: 2, numRuns: 5000 });
  });
});
