import fc from 'fast-check';
import { expect, it } from 'vitest';
import { LabelMatcher } from './label-matcher.js';
import { matchesLabels } from './label-selector.js';

it('matches exactly the labels that meet every requirement', () => {
  const [key, value] = [fc.constantFrom('a', 'b', 'constructor'), fc.constantFrom('1', '2', 'x', '')];
  const operator = fc.constantFrom('In', 'NotIn', 'Exists', 'DoesNotExist', 'Gt', 'Lt');
  const requirements = fc.array(fc.record({ key, operator, values: fc.array(value, { maxLength: 3 }) }), {
    maxLength: 3,
  });
  const property = fc.property(requirements, fc.dictionary(key, value), (given, labels) => {
    expect(LabelMatcher.of(given).matches(labels)).toBe(matchesLabels(given, labels));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
