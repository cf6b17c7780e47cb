import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { AVAILABLE_CPU, type BlackBox, conditionOf, NODE_COUNT } from '../../support/black-box.js';
import { node, pod } from '../../builders/objects.js';

const good = { nodes: { items: [node('a')], digest: 'known' }, pods: { items: [pod('a', { cpu: '3' })] } };
const forbidden = { error: { reason: 'Forbidden', message: 'no \u0000 \ud800 access' } };

export function failures(box: BlackBox) {
  it('keeps resources, stale, when pods fail, and reads zero when the cluster is really empty', async () => {
    const name = await box.register();
    const before = await box.push(name, good);
    const failed = await box.push(name, { nodes: { items: [node('a'), node('b')] }, pods: forbidden });
    expect(failed.properties[NODE_COUNT]).toMatchObject({ value: '2', stale: false });
    expect(failed.properties[AVAILABLE_CPU]).toEqual({ ...before.properties[AVAILABLE_CPU], stale: true });
    expect(failed.resources).toEqual(before.resources);
    expect(conditionOf(failed, 'PodsCollected')).toMatchObject({ status: 'False', ...forbidden.error });
    expect(await box.admin.listNodes(name)).toMatchObject({ stale: true, items: [{ name: 'a' }] });

    const empty = await box.push(name, { nodes: { items: [] }, pods: { items: [] } });
    expect(empty.properties[NODE_COUNT]).toMatchObject({ value: '0', stale: false });
    expect(empty.properties[AVAILABLE_CPU]).toMatchObject({ value: '0m', stale: false });
  });

  it.each([
    ['an error', forbidden],
    ['null', null],
    ['null items', { items: null }],
    ['null items with a digest', { items: null, digest: 'known' }],
    ['left out', undefined],
    ['one page of several', { items: [], metadata: { continue: 'more' } }],
  ])('keeps everything, stale, when the nodes are %s', async (_form, nodes) => {
    const name = await box.register();
    const before = await box.push(name, good);
    const after = await box.push(name, {
      nodes: nodes as never,
      pods: { items: [] },
      kubernetesVersion: 'v1.35.0',
    });
    for (const property of [NODE_COUNT, AVAILABLE_CPU]) {
      expect(after.properties[property]).toEqual({ ...before.properties[property], stale: true });
    }
    expect(after.properties['k8s.io/k8s-version']).toMatchObject({ value: 'v1.35.0', stale: false });
    expect(conditionOf(after, 'NodesCollected')?.status).toBe('False');
  });

  it('gives node counts and no resources while pods have never been collected', async () => {
    const cluster = await box.push(await box.register(), { nodes: good.nodes });
    expect(cluster.properties[NODE_COUNT]?.value).toBe('1');
    expect([cluster.properties[AVAILABLE_CPU], cluster.resources]).toEqual([undefined, {}]);
  });

  it('marks figures stale and Ready Unknown on silence, and recovers at the next snapshot', async () => {
    const name = await box.register({ staleAfter: '2s' });
    await box.push(name, good);
    const silent = await box.waitFor(name, (cluster) => conditionOf(cluster, 'Ready')?.status === 'Unknown');
    expect(silent.properties[AVAILABLE_CPU]).toMatchObject({ value: '1000m', stale: true });
    expect(silent.properties[NODE_COUNT]?.stale).toBe(true);

    const back = await box.push(name, good);
    expect(conditionOf(back, 'Ready')?.status).toBe('True');
    expect(back.properties[AVAILABLE_CPU]?.stale).toBe(false);
  });

  it('moves Ready only after consistent reports', async () => {
    const name = await box.register();
    const ready = async (healthy: boolean) =>
      conditionOf(await box.push(name, { ...good, healthy }), 'Ready')?.status;
    expect([await ready(true), await ready(false)]).toEqual(['True', 'True']);
    await sleep(1000);
    expect(await ready(false)).toBe('False');
  });

  it('keeps the API enablements when discovery fails', async () => {
    const name = await box.register();
    const items = [{ groupVersion: 'apps/v1', resources: [{ name: 'deployments', kind: 'Deployment' }] }];
    await box.push(name, { ...good, apiEnablements: { items } });
    const cluster = await box.push(name, { ...good, apiEnablements: forbidden });
    expect(await box.admin.listApiEnablements(name)).toMatchObject({ items, stale: true });
    expect(cluster.properties[AVAILABLE_CPU]?.stale).toBe(false);
  });
}
