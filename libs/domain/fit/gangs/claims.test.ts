import { describe, expect, it } from 'vitest';
import * as dra from '../../../../test/builders/devices.js';
import { contentsOfDump, workloadIn } from '../../../../test/builders/dumps.js';
import { node } from '../../../../test/builders/objects.js';
import * as storage from '../../../../test/builders/storage.js';
import { observedList, template } from '../../../../test/builders/workloads.js';
import { fitWorkload } from '../copies.js';

const { claimSpec, ephemeral, using, ZONE } = storage;

/** Of a Deployment of one replica for each pod spec, on three nodes of 10 pods that attach 4 volumes each. */
async function answerFor(specs: object[], objects: object[] = [], beside: object[] = []) {
  const nodes = ['a1', 'a2', 'b1'].flatMap((name) => [
    { kind: 'Node', ...node(name, { pods: '10' }, { labels: { [ZONE]: name[0]! } }) },
    storage.csiNode(name, 4),
  ]);
  const contents = await contentsOfDump([
    ...nodes,
    storage.storageClass('standard', {}, storage.DEFAULT),
    ...objects,
  ]);
  for (const section of ['persistentVolumes', 'persistentVolumeClaims', 'resourceClaims'] as const)
    contents[section] ??= observedList([]);
  const deployments = specs.map((spec, index) => ({
    kind: 'Deployment',
    metadata: { name: `part-${index}`, namespace: 'default' },
    spec: { template: template({}, spec) },
  }));
  return fitWorkload(contents, workloadIn([...deployments, ...beside]));
}

const copiesOf = async (...given: Parameters<typeof answerFor>) => (await answerFor(...given)).copies;

describe('pod sets with volumes', () => {
  const ownDisk = { volumes: [ephemeral('data', claimSpec('standard', '1Gi'))] };
  const sharing = { volumes: [using('x')] };
  const claim = storage.claim(
    'default',
    'x',
    claimSpec('standard', '5Gi', { accessModes: ['ReadWriteMany'] }),
  );

  it('share the attach slots', async () => {
    expect(await copiesOf([ownDisk, ownDisk, ownDisk])).toBe(4);
  });

  it('cannot both have a ReadWriteOncePod claim', async () => {
    const pair = storage.boundPair('default', 'x', 'ReadWriteOncePod', storage.ofDriver('x'));
    expect(await copiesOf([sharing, {}], pair)).toBe(1);
    expect(await copiesOf([sharing, sharing], pair)).toBe(0);
  });

  it('follow a new shared volume into its zone', async () => {
    const inZone = (zone: string) => ({ ...sharing, nodeSelector: { [ZONE]: zone } });
    expect(await copiesOf([inZone('b'), inZone('b')], [], [claim])).toBe(5);
    expect(await copiesOf([inZone('a'), inZone('b')], [], [claim])).toBe(0);
  });

  it('take a new shared volume to the zone that holds the most, whichever has the emptiest node', async () => {
    const more = ['c1', 'c2', 'c3'].flatMap((name) => [
      { kind: 'Node', ...node(name, { pods: '10' }, { labels: { [ZONE]: 'c' } }) },
      storage.csiNode(name, 4),
    ]);
    expect(await copiesOf([sharing, sharing], more, [claim])).toBe(15);
    expect(await copiesOf([sharing, { ...sharing, nodeSelector: { [ZONE]: 'b' } }], more, [claim])).toBe(5);
  });

  it('are told when they take a ReadWriteOnce claim to different nodes', async () => {
    const on = (name: string) => ({ ...sharing, nodeSelector: { [storage.HOST]: name } });
    const pair = storage.boundPair('default', 'x', 'ReadWriteOnce', storage.ofDriver('x'));
    const isTold = async (other: string) =>
      (await answerFor([on('a1'), on(other)], pair)).notEvaluated.join().includes('ReadWriteOnce');
    expect([await isTold('a1'), await isTold('a2')]).toEqual([false, true]);
  });

  it("may mount the claim of a StatefulSet's replica", async () => {
    const database = storage.statefulSet('default', [claimSpec('standard')]);
    const name = `${database.spec.volumeClaimTemplates[0]!.metadata.name}-${database.metadata.name}-0`;
    expect(await copiesOf([{ volumes: [using(name)] }], [], [database])).toBeGreaterThan(0);
    expect(await copiesOf([{ volumes: [using(`other-${name}`)] }], [], [database])).toBe(0);
  });

  it('add up under a quota, which a claim that they share is charged to once', async () => {
    const status = { hard: { 'requests.storage': '7Gi' } };
    const quota = { kind: 'ResourceQuota', metadata: { name: 'q', namespace: 'default' }, status };
    expect(await copiesOf([ownDisk, ownDisk, ownDisk], [quota])).toBe(2);
    expect(await copiesOf([sharing, sharing, ownDisk], [quota], [claim])).toBe(2);
  });
});

describe('pod sets with devices', () => {
  const gpus = (count: number) => Array.from({ length: count }, (_unused, at) => dra.device(`gpu-${at}`));
  const claims = [1, 8].map((count) =>
    dra.claimTemplate(`gpus-${count}`, dra.claimSpec([dra.exactly({ count })])),
  );
  const asking = (count: number) => ({
    resourceClaims: [{ name: 'gpus', resourceClaimTemplateName: `gpus-${count}` }],
  });

  it('take a new shared claim to the node that both can use', async () => {
    const sharing = { resourceClaims: [{ name: 'gpus', resourceClaimName: 'x' }] };
    const objects = [dra.deviceClass(dra.GPU), ...['a1', 'b1'].map((name) => dra.slice(name, gpus(1)))];
    const claim = dra.claim('x', dra.claimSpec([dra.exactly({ count: 1 })]));
    expect(await copiesOf([sharing, { ...sharing, nodeSelector: { [ZONE]: 'b' } }], objects, [claim])).toBe(
      5,
    );
  });

  it.each([
    [[8], 0],
    [[8, 2], 1],
    [[8, 8, 8], 2],
  ])('of 1 and 8 GPUs fit on nodes with %j of them %i times', async (sizes, copies) => {
    const slices = sizes.map((size, at) => dra.slice(['a1', 'a2', 'b1'][at]!, gpus(size)));
    expect(await copiesOf([asking(1), asking(8)], [dra.deviceClass(dra.GPU), ...slices], claims)).toBe(
      copies,
    );
  });
});
