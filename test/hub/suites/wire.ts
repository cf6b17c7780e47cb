import { gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import type { Snapshot } from '#contracts/snapshot.js';
import { AVAILABLE_CPU, type BlackBox, NODE_COUNT } from '../../support/black-box.js';
import { node, pod, sizedCluster } from '../../builders/objects.js';

const group = (id: string, cpu: string, counts: [string, number][]) => ({
  id,
  ...pod(undefined, { cpu }),
  counts,
});

export function wire(box: BlackBox) {
  it('takes groups, digests and changes', async () => {
    const name = await box.register();
    const available = async (snapshot: Snapshot) =>
      (await box.push(name, snapshot)).properties[AVAILABLE_CPU];
    const nodes = { digest: 'n1' };
    const pods = {
      digest: 'p1',
      items: [
        group('web', '1', [
          ['a', 2],
          ['b', 1],
        ]),
        group('db', '2', [['b', 1]]),
      ],
    };

    expect(await available({ nodes: { ...nodes, items: [node('a'), node('b')] }, pods })).toMatchObject({
      value: '3000m',
    });
    expect(await available({ nodes, pods: { digest: 'p1' } })).toMatchObject({
      value: '3000m',
      stale: false,
    });
    const change = { base: 'p1', digest: 'p2', changed: [group('web', '1', [['a', 0]])], removed: ['db'] };
    expect(await available({ nodes, pods: change })).toMatchObject({ value: '7000m' });
    // A retry, after an answer that was lost.
    expect(await available({ nodes, pods: change })).toMatchObject({ value: '7000m' });
    const fewer = { base: 'n1', digest: 'n2', changed: [], removed: ['a'] };
    expect(await available({ nodes: fewer })).toMatchObject({ value: '7000m', stale: true });
    expect(await available({ nodes: { digest: 'n2' }, pods: { digest: 'p2' } })).toMatchObject({
      value: '3000m',
      stale: false,
    });
  });

  it('asks for the whole section when it does not know the digest', async () => {
    const name = await box.register();
    await expect(
      box.admin.pushSnapshot(name, { nodes: { items: [] }, pods: { digest: 'x' } }),
    ).rejects.toMatchObject({
      problem: { status: 409, resend: ['pods'] },
    });
  });

  it('takes gzip, a byte order mark, any content type, and numbers for strings', async () => {
    const name = await box.register();
    const nodes = [
      {
        metadata: { name: 'a', labels: { rack: 7, constructor: 'x' } },
        status: { allocatable: { cpu: 2.5 } },
      },
    ];
    const body = gzipSync(`\ufeff${JSON.stringify({ nodes: { items: nodes }, pods: { items: [] } })}\r\n`);
    const headers = { 'content-encoding': 'gzip', 'content-type': 'application/x-www-form-urlencoded' };
    expect((await box.send('POST', `/v1/clusters/${name}/snapshots`, body, headers)).status).toBe(202);
    await box.waitFor(name, ({ properties }) => properties[AVAILABLE_CPU]?.value === '2500m');
    expect((await box.admin.listNodes(name)).items[0]?.labels).toEqual({ rack: '7', constructor: 'x' });
  });

  it("ignores an agent's doubled and late snapshots, but not another agent's", async () => {
    const name = await box.register();
    const send = async (id: string, sequence: number, size: number) =>
      (await box.admin.pushSnapshot(name, { ...sizedCluster(size), agent: { id, sequence } })).accepted;
    const answers = [
      await send('x', 5, 1),
      await send('x', 5, 2),
      await send('y', 1, 3),
      await send('x', 4, 4),
    ];
    expect(answers).toEqual([true, false, true, false]);
    await box.waitFor(name, ({ properties }) => properties[NODE_COUNT]?.value === '3');
  });

  it('ends at the highest sequence when snapshots race', async () => {
    const name = await box.register();
    const sizes = [3, 9, 1, 12, 7, 2, 11, 5];
    await Promise.all(
      sizes.map((size) =>
        box.admin.pushSnapshot(name, { ...sizedCluster(size), agent: { id: 'x', sequence: size } }),
      ),
    );
    // A failed snapshot comes last, so stale figures show that all have been worked off.
    await box.admin.pushSnapshot(name, {});
    const { properties } = await box.waitFor(name, ({ properties }) => properties[NODE_COUNT]?.stale);
    expect(properties[NODE_COUNT]?.value).toBe('12');
  });

  it('binds a name to one cluster UID until an admin rebinds it', async () => {
    const [first, second] = [await box.register(), await box.register()];
    const send = (name: string, clusterUid: string) =>
      box.admin.pushSnapshot(name, { ...sizedCluster(1), clusterUid });
    const conflict = { problem: { status: 409, errors: [{ field: 'clusterUid' }] } };
    await send(first, 'uid-1');
    await expect(send(first, 'uid-2')).rejects.toMatchObject(conflict);
    await expect(send(second, 'uid-1')).rejects.toMatchObject(conflict);
    await box.admin.rebindCluster(first);
    await send(first, 'uid-2');
    await send(second, 'uid-1');
    await box.waitFor(first, ({ clusterUid }) => clusterUid === 'uid-2');
  });
}
