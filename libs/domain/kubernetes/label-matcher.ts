import { getOrCreate, own } from '../lookup.js';
import { satisfies } from './label-selector.js';
import type { Labels, Requirement } from './objects.js';

/** All that a selector asks of one key. */
interface KeyRule {
  key: string;
  mayBeAbsent: boolean;
  /** If present, the label has to be one of these. */
  allowed?: Set<string>;
  barred: Set<string>;
  comparisons: Requirement[];
}

/** A selector made ready to test many pods: a test takes one step for each key, however long the lists of values. */
export class LabelMatcher {
  private constructor(readonly rules: readonly KeyRule[]) {}

  static of(requirements: readonly Requirement[]): LabelMatcher {
    const rules = new Map<string, KeyRule>();
    for (const requirement of requirements) {
      const { key, operator, values = [] } = requirement;
      const rule = getOrCreate(rules, key, (): KeyRule => ({
        key,
        mayBeAbsent: true,
        barred: new Set(),
        comparisons: [],
      }));
      rule.mayBeAbsent &&= satisfies(requirement, undefined);
      if (operator === 'In')
        rule.allowed = new Set(values.filter((value) => rule.allowed?.has(value) ?? true));
      else if (operator === 'NotIn') for (const value of values) rule.barred.add(value);
      else if (operator !== 'Exists') rule.comparisons.push(requirement);
    }
    return new LabelMatcher([...rules.values()]);
  }

  matches(labels: Labels): boolean {
    for (const { key, mayBeAbsent, allowed, barred, comparisons } of this.rules) {
      const value = own(labels, key);
      const holds =
        value === undefined
          ? mayBeAbsent
          : (allowed?.has(value) ?? true) &&
            !barred.has(value) &&
            comparisons.every((each) => satisfies(each, value));
      if (!holds) return false;
    }
    return true;
  }
}
