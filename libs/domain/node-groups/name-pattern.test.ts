import fc from 'fast-check';
import { RE2JS } from 're2js';
import { expect, it } from 'vitest';
import { NamePattern, requiredLiteral } from './name-pattern.js';

it.each([
  ['^gpu-(a|b)-rack-12x?', '-rack-12'],
  ['^ip-10-0-[0-9]+\\.ec2\\.internal$', '.ec2.internal'],
  ['rack-1|rack-2', ''],
  ['(?i)rack', ''],
  ['[]abc(]d', 'd'],
])('finds that a match of %s must contain "%s"', (pattern, literal) => {
  expect(requiredLiteral(pattern)).toBe(literal);
});

it('finds exactly what RE2 finds, also in names that are added later', () => {
  const pieces = String.raw`a b ab - . \. \- \d \b \\ ( ) (?: (?i) | ? * + {0} {1,2} {,1} { } [ ] [^ [ab] [[:alpha:]] [: :] ^ $ \Q \E \x61 \141 \pL`;
  const patterns = fc.array(fc.constantFrom(...pieces.split(' ')), { minLength: 1, maxLength: 7 });
  const names = fc.sample(fc.string({ unit: fc.constantFrom(...'aabbA-.1]{:\\'), maxLength: 5 }), {
    seed: 1,
    numRuns: 150,
  });
  let compared = 0;
  for (const text of fc.sample(patterns, { seed: 1, numRuns: 6000 }).map((each) => each.join(''))) {
    const pattern = new NamePattern(text, 'pattern');
    let program: RE2JS;
    try {
      program = RE2JS.compile(text);
    } catch {
      expect(() => pattern.matchesIn(names)).toThrow('not an RE2 pattern');
      continue;
    }
    const growing = names.slice(0, 50);
    pattern.matchesIn(growing);
    growing.push(...names.slice(50));
    expect(pattern.matchesIn(growing), text).toEqual(
      [...names.keys()].filter((at) => program.test(names[at]!)),
    );
    compared++;
  }
  expect(compared).toBeGreaterThan(2000);
});
