import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { dump } from 'js-yaml';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { scratchFiles } from '../../../test/support/scratch-files.js';
import { readManifests, streamManifests } from './read.js';

const save = scratchFiles();
const read = async (content: string | object) =>
  (await readManifests([save(content, 'input')])).map(({ manifest }) => manifest);

const saved = (name: string) =>
  readFileSync(new URL(`../../../test/cases/saved-files/${name}`, import.meta.url));
const stderr = vi.spyOn(console, 'error').mockImplementation(() => {});
const warnings = () => stderr.mock.calls.map(([line]) => String(line).replace(/^Warning: .*input: /, ''));
beforeEach(() => void stderr.mockClear());

const object = (name: string) => ({
  apiVersion: 'v1',
  kind: 'Node',
  metadata: { name, annotations: { note: 'żółć\n- not an item\n---\nitems:\n' } },
});
const items = [object('a'), object('b')];
const listOf = (items: unknown[]) => ({ apiVersion: 'v1', items, kind: 'List' });
const yaml = (value: unknown, seqNoIndent = true) => dump(value, { seqNoIndent, noRefs: true });
const kindless = items.map(({ metadata }) => ({ metadata }));

test.each(
  Object.entries({
    'a JSON List': listOf(items),
    'a bare JSON array': items,
    'a List of Lists': listOf(items.map((item) => listOf([item]))),
    'JSON lines': items.map((item) => JSON.stringify(item)).join('\n'),
    'a NodeList whose items have no kind': { kind: 'NodeList', apiVersion: 'v1', items: kindless },
    'the same with sorted keys': { apiVersion: 'v1', items: kindless, kind: 'NodeList' },
    'a YAML List': yaml(listOf(items)),
    'YAML documents with comments': `# c\n---\n${yaml(items[0])}--- # c\n---\n${yaml(items[1])}...\n`,
    'YAML Lists appended without a separator': items.map((item) => yaml(listOf([item]))).join(''),
    'YAML with a BOM and CRLF': `\ufeff${yaml(listOf(items)).replaceAll('\n', '\r\n')}`,
    'UTF-16 YAML with a BOM': Buffer.from(`\ufeff${yaml(listOf(items))}`, 'utf16le'),
    'big-endian UTF-16 JSON with a BOM': Buffer.from(`\ufeff${JSON.stringify(items)}`, 'utf16le').swap16(),
    'gzipped JSON with a BOM': gzipSync(`\ufeff\r\n${JSON.stringify(listOf(items))}`),
  }),
)('reads %s', async (_form, content) => {
  expect(await read(content)).toEqual(items);
  expect(warnings()).toEqual([]);
});

test('numbers keep their written text', async () => {
  const written = '[3, 0.5, 1.10, 1e3, 9007199254740993]';
  const expected = [{ v: [3, 0.5, '1.10', '1e3', '9007199254740993'] }];
  expect(await read(`v: ${written}`)).toEqual(expected);
  expect(await read(`{"v": ${written}}`)).toEqual(expected);
});

test('YAML aliases and merge keys reach across items', async () => {
  expect(await read('kind: List\nitems:\n- &a {kind: A, v: 1}\n- {<<: *a, v: 2}\n')).toEqual([
    { kind: 'A', v: 1 },
    { kind: 'A', v: 2 },
  ]);
});

describe('a long list', () => {
  const many = Array.from({ length: 12_000 }, (_, index) => object(`node-${index}`));
  const text = yaml(listOf(many));

  test.each([
    ['JSON', JSON.stringify(listOf(many))],
    ['YAML', text],
    ['indented YAML with CRLF', yaml(listOf(many), false).replaceAll('\n', '\r\n')],
  ])('in %s is handed on, whole, while it is still being read', async (_form, content) => {
    let bytes = 0;
    let bytesAtFirst;
    const found = [];
    for await (const manifest of streamManifests(save(content), { onBytes: (count) => (bytes += count) })) {
      bytesAtFirst ??= bytes;
      found.push(manifest);
    }
    expect(JSON.stringify(found)).toBe(JSON.stringify(many));
    expect(bytesAtFirst).toBeLessThan(0.75 * bytes);
  });

  test('has its YAML errors placed by their line in the file', async () => {
    const line = text.slice(0, text.indexOf('name: node-11990')).split('\n').length;
    await expect(read(text.replace('name: node-11990', 'name: a: b'))).rejects.toThrow(`at line ${line},`);
  });
});

describe('a repeated key', () => {
  test.each([
    ['YAML', 'kind: A\nspec:\n  v: 1\n  "v": 2\n'],
    ['JSON', '{"kind": "A",\n"spec": {\n"v": {"v": "é\\n"},\n"v": 2}}'],
  ])('in %s gives its last value, and a warning', async (_form, content) => {
    expect(await read(content)).toEqual([{ kind: 'A', spec: { v: 2 } }]);
    expect(warnings()).toEqual([expect.stringContaining('line 4: the key "v" is repeated')]);
  });

  test.each([
    ['apiVersion', 'apiVersion: v1\nkind: A\napiVersion: v1\nkind: B\n'],
    ['kind', 'kind: A\napiVersion: v1\nkind: B\napiVersion: v1\n'],
  ])('that opens an object, as %s does, stands for a lost separator', async (key, content) => {
    expect(await read(content)).toMatchObject([{ kind: 'A' }, { kind: 'B' }]);
    expect(warnings()).toEqual([expect.stringContaining(`line 3: the key "${key}" is repeated`)]);
  });

  test('is reported ten times at most, as text', async () => {
    await read('"\\u202e": 1\n'.repeat(50));
    expect(warnings()).toHaveLength(11);
    expect(warnings().join()).not.toContain('\u202e');
  });
});

test('curly quotes round a value get a warning, and prose does not', async () => {
  await read('note: it’s “new”\u00a0here\nscript: |\n  ```\n  \u00a0x\nzone: “east”\n');
  expect(warnings()).toEqual([expect.stringContaining('line 5: the value holds a curly quote')]);
});

const aliasBomb = Array.from(
  'bcdefghij',
  (name, index) => `${name}: &${name} [${`*${'abcdefghi'[index]},`.repeat(9)}]`,
);

test.each([
  ['is empty', ' \n# nothing\n'],
  ['expected an object', 'NAME   STATUS\nnode-1 Ready\n'],
  ['invalid JSON after byte', '{"kind": oops}'],
  ['invalid YAML at line 4', 'a: 1\n---\nb: 1\nb: c: d\n'],
  ['invalid YAML at line 1: a Markdown fence', saved('fenced-deploy.yaml')],
  ['invalid YAML at line 2: a Markdown fence', 'Here it is:\n```yaml\nkind: Pod\n```\n'],
  ['invalid YAML at line 1: a no-break space', saved('nbsp-deploy.yaml')],
  ['invalid YAML at line 2: a no-break space', 'spec:\n\u00a0\u00a0replicas: 1\n'],
  ['invalid YAML at line 2: bytes that are not UTF-8', Buffer.from('spec:\n\u00a0 replicas: 1\n', 'latin1')],
  ['invalid YAML at line 2: an invisible character (U+200B)', 'spec:\n  nodeSelector\u200b: {}\n'],
  ['invalid YAML at line 2: a tab', 'spec:\n\treplicas: 1\n'],
  ['invalid YAML at line 1: a curly quote', '“kind”: Pod\n'],
  ['invalid YAML at line 2: a typographic dash', 'containers:\n– name: a\n  image: b\n'],
  ['invalid YAML at line 1: a {{ template }}', '{{- if .Values.on }}\nkind: Pod\n'],
  ['invalid YAML at line 2: a {{ template }}', 'kind: Pod\nname: {{ .Values.name }}\n'],
  ['invalid YAML at line 1: a shell command', '$ kubectl get pod -o yaml\nkind: Pod\n'],
  ['invalid YAML at line 2: a Git conflict marker', 'a: 1\n<<<<<<< HEAD\nb: 1\n'],
  [
    'invalid YAML at line 5, column 2: bad indentation',
    'a:\n  b: 1\n  run: |\n    kubectl get {{ x }}\n c: 1\n',
  ],
  ['invalid JSON at line 2: a curly quote', '{\n\t“kind”: “Pod”}'],
  ['invalid JSON at line 2: a no-break space', '{\n\u00a0"kind": "Pod"}'],
  ['invalid JSON at line 1: a // or /* comment', '{"kind": "Pod" // why\n}'],
  ['invalid JSON at line 2: a message from kubectl', '{}\nError from server (Forbidden): no'],
  ['invalid JSON after byte 8: a comma before a closing bracket', '{"a": 1,}'],
  ['is packed with zip', Buffer.from('PK\x03\x04')],
  ['the gzip data is cut short', gzipSync(JSON.stringify(items)).subarray(0, -4)],
  ['invalid YAML at line 1: a zero byte', Buffer.from('kind: Node', 'utf16le')],
  ['invalid JSON after byte 100: nested more than 100 deep', '['.repeat(5000)],
  ['YAML aliases expand to too much', ['a: &a [x]', ...aliasBomb].join('\n')],
  ['an object is larger than 32 MiB', `a: ${'x'.repeat(33 * 2 ** 20)}`],
])('names the file and the cause: %s', async (cause, content) => {
  await expect(read(content)).rejects.toThrow(`input: ${cause}`);
});
