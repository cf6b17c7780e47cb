import { expect, it } from 'vitest';
import * as dra from '../../../test/builders/devices.js';
import { contentsOfDump, workloadIn } from '../../../test/builders/dumps.js';
import { node } from '../../../test/builders/objects.js';
import * as storage from '../../../test/builders/storage.js';
import { observedList, template } from '../../../test/builders/workloads.js';
import { fit } from '../fit/fit.js';

const { claimSpec, ephemeral, HOST, near } = storage;

/** Two reserved pods were assumed on each of the nodes a and b. Gives what fits on each of a, b and c. */
async function roomBesideReserved(objects: object[], spec: object, beside: object[] = []) {
  const nodes = ['a', 'b', 'c'].map((name) => ({
    kind: 'Node',
    ...node(name, {}, { labels: { kind: name === 'c' ? 'other' : 'fast' } }),
  }));
  const contents = await contentsOfDump([...nodes, ...objects]);
  for (const section of ['persistentVolumes', 'persistentVolumeClaims'] as const)
    contents[section] ??= observedList([]);
  const podSetOn = (nodeSelector: object) =>
    workloadIn([
      { kind: 'Pod', ...template({}, { ...spec, nodeSelector }, { namespace: 'default' }) },
      ...beside,
    ]).podSets[0]!;
  const assumed = ['a', 'b'].map((name): [string, number] => [name, 2]);
  const reserved = [{ podSet: podSetOn({ kind: 'fast' }), count: 4, nodes: assumed }];
  return ['a', 'b', 'c'].map((name) => fit(contents, podSetOn({ [HOST]: name }), { reserved }).replicas);
}

const SIZES = { a: 1, b: 4, c: 4 };
const ofEachNode = (make: (name: string, size: number) => object[]) =>
  Object.entries(SIZES).flatMap(([name, size]) => make(name, size));

it('holds a pod whose free volume has gone on another node', async () => {
  const volumes = ofEachNode((name, size) =>
    Array.from({ length: size }, (_, at) =>
      storage.volume(`${name}${at}`, '10Gi', { storageClassName: 'local', ...near(HOST, name) }),
    ),
  );
  const objects = [storage.storageClass('local', storage.STATIC), ...volumes];
  expect(await roomBesideReserved(objects, { volumes: [ephemeral('data', claimSpec('local'))] })).toEqual([
    0, 1, 4,
  ]);
});

it('holds a pod whose attach slot has gone on another node', async () => {
  const objects = [
    storage.storageClass('standard'),
    ...ofEachNode((name, size) => [storage.csiNode(name, size)]),
  ];
  expect(await roomBesideReserved(objects, { volumes: [ephemeral('data', claimSpec('standard'))] })).toEqual([
    0, 1, 4,
  ]);
});

it('holds a pod whose device has gone on another node, and only on one that it can use', async () => {
  const slices = ofEachNode((name, size) => [
    dra.slice(
      name,
      Array.from({ length: size }, (_, at) => dra.device(`gpu-${at}`)),
    ),
  ]);
  const claims = [dra.claimTemplate('one', dra.claimSpec([dra.exactly({ count: 1 })]))];
  const spec = { resourceClaims: [{ name: 'gpu', resourceClaimTemplateName: 'one' }] };
  expect(await roomBesideReserved([dra.deviceClass(dra.GPU), ...slices], spec, claims)).toEqual([0, 1, 4]);
});
