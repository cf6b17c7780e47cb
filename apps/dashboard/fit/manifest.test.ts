import { expect, test } from 'vitest';
import { parseManifest } from './manifest.js';

const parse = (text: string) => parseManifest(text, (warning) => expect.fail(warning));

test('a manifest as editors save it reads like a clean one', () => {
  const saved = '\uFEFF# web\r\n---\r\nkind: Pod\r\nspec:\r\n  priority: 5\r\n---\r\n';
  expect(parse(saved)).toEqual({ kind: 'Pod', spec: { priority: 5 } });
  expect(parse('{\n\t"kind": "Pod",\n\t"spec": {"priority": 5}\n}')).toEqual(parse(saved));
});

test('numbers keep the spelling that a float would lose', () => {
  expect(parse('a: 1.10\nb: 9007199254740993\nc: 0.5')).toEqual({
    a: '1.10',
    b: '9007199254740993',
    c: 0.5,
  });
});

test('Secrets and ConfigMaps are left out, also from a List', () => {
  const text = 'kind: Secret\n---\nkind: List\nitems: [{kind: ConfigMap}, {kind: Secret}, {kind: Job}]';
  expect(parse(text)).toEqual({ kind: 'Job' });
});

test('a repeated key and a lost separator give warnings', () => {
  const warnings: string[] = [];
  const text = 'kind: Job\nspec: {}\nkind: Secret\ndata: 1\ndata: 2\n';
  expect(parseManifest(text, (warning) => warnings.push(warning))).toEqual({ kind: 'Job', spec: {} });
  expect(warnings).toEqual([
    expect.stringContaining('line 3: the key "kind" is repeated'),
    expect.stringContaining('line 5: the key "data" is repeated'),
  ]);
});

test.each([
  ['kind: Pod\nspec: a: b', /^invalid YAML at line 2, column 8: /],
  ['```yaml\nkind: Pod\n```', /line 1: a Markdown fence/],
  ['spec:\n\u00a0 priority: 5', /line 2: a no-break space/],
  ['// saved\n{"kind":"Pod"}', /line 1: a \/\/ or/],
  ['a: &a [*a, *a]', /aliases expand to too much/],
  [`a: &a [${'1,'.repeat(2000)}]\nb: [${'*a,'.repeat(2000)}]`, /aliases expand to too much/],
  ['just words', /^No workload here/],
  [' '.repeat(2 ** 20 + 1), /larger than 1 MiB/],
])('bad text is refused with its cause (%#)', (text, message) => {
  expect(() => parse(text)).toThrow(message);
});
