import { gzipSync } from 'node:zlib';
import { dump } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { scratchFiles } from '../../../test/support/scratch-files.js';
import { readManifests, streamManifests } from './read.js';

const save = scratchFiles();
const read = async (content: string | object) =>
  (await readManifests([save(content, 'input')])).map(({ manifest }) => manifest);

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
    'gzipped JSON with a BOM': gzipSync(`\ufeff\r\n${JSON.stringify(listOf(items))}`),
  }),
)('reads %s', async (_form, content) => {
  expect(await read(content)).toEqual(items);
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
    await expect(read(text.replace('name: node-11990', 'name: a: b'))).rejects.toThrow(`at line ${line}:`);
  });
});

const aliasBomb = Array.from(
  'bcdefghij',
  (name, index) => `${name}: &${name} [${`*${'abcdefghi'[index]},`.repeat(9)}]`,
);

test.each([
  ['is empty', ' \n# nothing\n'],
  ['expected an object', 'NAME   STATUS\nnode-1 Ready\n'],
  ['invalid JSON after byte', '{"kind": oops}'],
  ['invalid YAML at line 4', 'a: 1\n---\nb: 1\nb: 2\n'],
  ['the gzip data is cut short', gzipSync(JSON.stringify(items)).subarray(0, -4)],
  ['is not UTF-8 text', Buffer.from('\ufeffkind: Node', 'utf16le')],
  ['invalid JSON after byte 100: nested more than 100 deep', '['.repeat(5000)],
  ['YAML aliases expand to too much', ['a: &a [x]', ...aliasBomb].join('\n')],
  ['an object is larger than 32 MiB', `a: ${'x'.repeat(33 * 2 ** 20)}`],
])('names the file and the cause: %s', async (cause, content) => {
  await expect(read(content)).rejects.toThrow(`input: ${cause}`);
});
