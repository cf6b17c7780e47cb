import { expect, test } from 'vitest';
import { parseManifest } from './manifest.js';

test('a manifest as editors save it reads like a clean one', () => {
  const saved = '\uFEFF# web\r\n---\r\nkind: Pod\r\nspec:\r\n  priority: 5\r\n---\r\n';
  expect(parseManifest(saved)).toEqual({ kind: 'Pod', spec: { priority: 5 } });
  expect(parseManifest('{\n\t"kind": "Pod",\n\t"spec": {"priority": 5}\n}')).toEqual(parseManifest(saved));
});

test('numbers keep the spelling that a float would lose', () => {
  expect(parseManifest('a: 1.10\nb: 9007199254740993\nc: 0.5')).toEqual({
    a: '1.10',
    b: '9007199254740993',
    c: 0.5,
  });
});

test('Secrets and ConfigMaps are left out, also from a List', () => {
  const text = 'kind: Secret\n---\nkind: List\nitems: [{kind: ConfigMap}, {kind: Secret}, {kind: Job}]';
  expect(parseManifest(text)).toEqual({ kind: 'Job' });
});

test.each([
  ['kind: Pod\nspec: a: b', /^Invalid YAML: .* at line 2, column 8$/],
  ['a: &a [*a, *a]', /^Invalid YAML/],
  [`a: &a [${'1,'.repeat(2000)}]\nb: [${'*a,'.repeat(2000)}]`, /aliases expand to too much/],
  ['just words', /^No workload here/],
  [' '.repeat(2 ** 20 + 1), /larger than 1 MiB/],
])('bad text is refused with its cause (%#)', (text, message) => {
  expect(() => parseManifest(text)).toThrow(message);
});
