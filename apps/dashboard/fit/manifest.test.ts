import { expect, test } from 'vitest';
import { readManifest } from './manifest.js';

const parse = (text: string, leftOut: number[] = []) =>
  readManifest(text, (warning) => expect.fail(warning)).without(leftOut);
const POD = { kind: 'Pod', spec: { containers: [] } };
const named = (name: string) => ({ ...POD, metadata: { name } });

test('a manifest as editors save it reads like a clean one', () => {
  const saved = '\uFEFF# web\r\n---\r\nkind: Pod\r\nspec:\r\n  containers: []\r\n---\r\n';
  expect(parse(saved)).toEqual(POD);
  expect(parse('{\n\t"kind": "Pod",\n\t"spec": {"containers": []}\n}')).toEqual(POD);
});

test('numbers keep the spelling that a float would lose', () => {
  expect(parse('kind: Pod\nspec: {containers: []}\na: 1.10\nb: 9007199254740993\nc: 0.5')).toEqual({
    ...POD,
    a: '1.10',
    b: '9007199254740993',
    c: 0.5,
  });
});

test('only the picked workloads and the claims are sent, also from a List', () => {
  const claim = { kind: 'PersistentVolumeClaim' };
  const items = [{ kind: 'ConfigMap' }, { kind: 'SealedSecret' }, named('a'), named('b'), claim];
  const text = `kind: Secret\n---\n${JSON.stringify({ kind: 'List', items })}`;
  expect(parse(text)).toEqual([named('a'), named('b'), claim]);
  expect(parse(text, [0])).toEqual([named('b'), claim]);
  expect(() => parse(text, [0, 1])).toThrow('Pick at least one');
});

test('a repeated key and a lost separator give warnings', () => {
  const warnings: string[] = [];
  const text = 'kind: Pod\nspec: {containers: []}\nkind: Secret\ndata: 1\ndata: 2\n';
  expect(readManifest(text, (warning) => warnings.push(warning)).without([])).toEqual(POD);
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
