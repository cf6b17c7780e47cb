import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { InvalidInput } from '../invalid-input.js';
import { matchesLabels, parseLabelSelector } from './label-selector.js';
import { parsePropertySelector } from '../selection/property-selector.js';

describe('label selectors', () => {
  it.each([
    ['', true],
    ['env=prod', true],
    ['env == prod , example.com/tier', true],
    ['env!=prod', false],
    ['absent!=x', true],
    ['env in (dev, prod),example.com/tier notin (1,2)', true],
    ['absent notin (x)', true],
    ['!env', false],
    ['! constructor', true],
    ['empty=', true],
    ['absent=', false],
    ['example.com/tier>9', true],
    ['example.com/tier<9', false],
    ['env>1', false],
  ])('takes %j to be %s', (selector, expected) => {
    const labels = { env: 'prod', 'example.com/tier': '10', empty: '' };
    expect(matchesLabels(parseLabelSelector(selector), labels)).toBe(expected);
  });

  it.each(['a b', 'a=b,', 'a in b', 'a in (b', '=b', 'a=b c', 'a>x', '!a=b', 'a===b'])(
    'refuses %j',
    (selector) => {
      expect(() => parseLabelSelector(selector)).toThrow(InvalidInput);
    },
  );
});

it.each([parseLabelSelector, parsePropertySelector])(
  '%o gives requirements or InvalidInput for any text',
  (parse) => {
    const words = fc.constantFrom(
      ...'a1=!<>(), /.-\0é',
      ' in ',
      ' notin ',
      '__proto__',
      '1e99',
      'k8s.io/k8s-version',
    );
    const property = fc.property(fc.array(words, { maxLength: 8 }), (parts) => {
      let outcome: unknown;
      try {
        outcome = parse(parts.join(''));
      } catch (error) {
        outcome = error;
      }
      expect(outcome instanceof InvalidInput || Array.isArray(outcome)).toBe(true);
    });
    fc.assert(property, { seed: 3, numRuns: 5000 });
  },
);
