import fc from 'fast-check';
import { expect, it } from 'vitest';
import type { Requirement } from '../kubernetes/objects.js';
import type { Candidate } from './candidate.js';
import { filterMatcher, passesFilter } from './cluster-filter.js';

it('gives the same verdicts from a prepared filter as from the filter itself', () => {
  const [key, value] = [fc.constantFrom('a', 'b', 'constructor'), fc.constantFrom('1', '2', 'x')];
  const operator = fc.constantFrom<Requirement['operator']>(
    'In',
    'NotIn',
    'Exists',
    'DoesNotExist',
    'Gt',
    'Lt',
  );
  const selector = fc.array(fc.record({ key, operator, values: fc.array(value, { maxLength: 2 }) }), {
    maxLength: 3,
  });
  const property = fc.property(selector, fc.array(fc.dictionary(key, value)), (requirements, fleet) => {
    // Only a long selector is prepared.
    const labelSelector = Array<Requirement[]>(9).fill(requirements).flat();
    const matches = filterMatcher({ labelSelector });
    for (const cluster of fleet.map((labels) => ({ labels }) as Candidate)) {
      expect(matches(cluster, 0)).toBe(passesFilter({ labelSelector }, cluster, 0));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
