import { dump } from 'js-yaml';
import { expect, test } from 'vitest';
import { node, pod } from '../../../test/builders/objects.js';
import { scratchFiles } from '../../../test/support/scratch-files.js';
import { readDumps } from './read-dumps.js';
import { snapshotOf } from './snapshot.js';

const save = scratchFiles();
const build = async (...contents: (string | object)[]) =>
  snapshotOf(await readDumps(contents.map((content) => save(content))));

const list = (items: unknown, kind = 'List') => ({ apiVersion: 'v1', items, kind });
const aNode = { apiVersion: 'v1', kind: 'Node', ...node('n1') };
const aPod = (name: string, namespace = 'shop', cpu = '1', nodeName = 'n1') => ({
  apiVersion: 'v1',
  kind: 'Pod',
  ...pod(nodeName, { cpu }),
  metadata: { name, namespace, resourceVersion: '7' },
});
const pods = [aPod('a'), aPod('b'), aPod('a', 'kube-system')];
const NOT_GIVEN = { error: expect.objectContaining({ reason: 'NotGiven' }) };

test('identical pods are folded, and an object in two files counts once', async () => {
  const { snapshot, warnings } = await build(list([aNode, ...pods]), list([aNode, pods[0]]));
  expect(snapshot.nodes).toMatchObject({ items: [{ metadata: { name: 'n1' } }] });
  expect(snapshot.pods).toMatchObject({ items: [{ counts: [['n1', 2]] }, { counts: [['n1', 1]] }] });
  expect(warnings).toEqual([expect.stringContaining('2 repeated')]);
});

test.each([
  ['no pod file', []],
  ['the bare List that kubectl prints for Forbidden as well as for none', [list([])]],
  ['a PodList whose items are null', [list(null, 'PodList')]],
])('pods are reported as failed, given %s', async (_input, contents) => {
  const { snapshot, warnings } = await build(aNode, ...contents);
  expect(snapshot.pods).toEqual(NOT_GIVEN);
  expect(warnings).toEqual([expect.stringContaining('--allow-empty pods')]);
});

test('an empty PodList, or only finished pods, means that there really are none', async () => {
  for (const content of [list([], 'PodList'), { ...aPod('a'), status: { phase: 'Succeeded' } }]) {
    expect(await build(aNode, content)).toMatchObject({ snapshot: { pods: { items: [] } }, warnings: [] });
  }
});

test('pods without nodes report the nodes as failed, and neither is an error', async () => {
  expect((await build(list(pods))).snapshot.nodes).toEqual(NOT_GIVEN);
  await expect(build(list([]))).rejects.toThrow('no nodes and no pods');
});

test.each([
  ['JSON', JSON.stringify(list([aNode, ...pods]))],
  ['YAML', dump(list([aNode, ...pods]), { seqNoIndent: true }).trimEnd()],
])("kubectl's %s is refused wherever it is cut", async (_format, text) => {
  for (let length = text.length - 1; length >= 0; length -= 3) {
    await expect(build(aNode, text.slice(0, length)), `cut at ${length}`).rejects.toThrow();
  }
});

test('YAML documents from an API server that stop mid-line are refused, but hand-written ones are not', async () => {
  await expect(build(aNode, dump(aPod('a')).trimEnd())).rejects.toThrow('as if cut short');
  expect((await build(dump(aNode).trimEnd())).snapshot.nodes).toHaveProperty('items.length', 1);
});

test.each([
  ['only one page', { ...list(pods, 'PodList'), metadata: { continue: 'abc' } }],
  [
    'instead of a list: pods is forbidden',
    { kind: 'Status', status: 'Failure', message: 'pods is forbidden' },
  ],
  ['object shop/a has no kind', { metadata: aPod('a').metadata }],
  ['"pod" is not a kind', { ...aPod('a'), kind: 'pod' }],
  ['"Pod." is not a kind', { ...aPod('a'), kind: 'Pod.' }],
  [
    /file-\d+: Pod shop\/a: spec.containers\[0\].resources.requests.cpu: "1K" is not/,
    aPod('a', 'shop', '1K'),
  ],
])('refuses with: %s', async (message, content) => {
  await expect(build(aNode, content)).rejects.toThrow(message);
});

test('quotas, limit ranges and HyperNodes go to their sections, and other kinds nowhere', async () => {
  const other = (apiVersion: string, kind: string) => ({ apiVersion, kind, metadata: { name: kind } });
  const { snapshot } = await build(
    list([
      aNode,
      other('longhorn.io/v1beta2', 'Node'),
      other('v1', 'Secret'),
      other('v1', 'ResourceQuota'),
      other('v1', 'LimitRange'),
      other('topology.volcano.sh/v1alpha1', 'HyperNode'),
    ]),
  );
  const only = (name: string) => ({ items: [{ metadata: { name } }] });
  expect(snapshot).toMatchObject({
    nodes: only('n1'),
    resourceQuotas: only('ResourceQuota'),
    limitRanges: only('LimitRange'),
    hyperNodes: only('HyperNode'),
  });
  expect(JSON.stringify(snapshot)).not.toContain('Secret');
});

test('warns of pods from one namespace, and of pods on nodes that were not given', async () => {
  const { warnings } = await build(aNode, aPod('a', 'default', '1', 'elsewhere'));
  expect(warnings).toEqual([expect.stringContaining('-A'), expect.stringContaining('elsewhere')]);
});
