import { expect, it } from 'vitest';
import { pod } from '../builders/objects.js';
import type { BlackBox } from '../support/black-box.js';
import { clusterWith, fitIn, fixed, snapshot, template } from './scene.js';

const workload = template();
const selector = { matchLabels: { app: 'web' } };
const web = (count: number, hash = 'old') =>
  Array.from({ length: count }, () =>
    pod('n0', { cpu: '1' }, { metadata: { labels: { app: 'web', 'pod-template-hash': hash } } }),
  );

export function selectors(box: BlackBox) {
  it('is drained only by the pods beyond those that ran, also through a rolling update', async () => {
    const cluster = await box.register();
    await box.push(cluster, snapshot([10], web(4)));
    const granted = await box.admin.reserve({
      cluster,
      workload,
      namespace: 'default',
      replicas: 2,
      selector,
    });
    expect([granted.podLabels, granted.selector, granted.warnings]).toEqual([{}, selector, undefined]);
    const after = async (old: number, updated: number) => {
      await box.push(cluster, snapshot([10], [...web(old), ...web(updated, 'new')]));
      return [(await box.admin.getReservation(granted.id)).remaining, await fitIn(box.admin, cluster)];
    };
    expect(await after(4, 1)).toEqual([1, 4]);
    expect(await after(3, 1)).toEqual([2, 4]);
    expect(await after(0, 4)).toEqual([2, 4]);
    expect(await after(0, 6)).toEqual([0, 4]);
    expect(await after(0, 5)).toEqual([1, 4]);
  });

  it('is not drained by the pods that drained an older one, even once that is released', async () => {
    const cluster = await clusterWith(box, [10]);
    const first = await box.admin.reserve({ cluster, workload, replicas: 2, selector });
    const { selected, warnings } = await box.admin.place({
      policy: fixed(cluster),
      workload,
      replicas: 5,
      current: { [cluster]: 2 },
      reserve: { selector },
    });
    expect(warnings).toEqual([expect.stringContaining('finds pods in "default" only')]);
    const remainingWith = async (pods: number) => {
      await box.push(cluster, snapshot([10], web(pods)));
      return (await box.admin.getReservation(selected[0]!.reservation!.id)).remaining;
    };
    expect(await remainingWith(2)).toBe(3);
    await box.admin.releaseReservation(first.id);
    expect([await remainingWith(3), await fitIn(box.admin, cluster)]).toEqual([2, 5]);
  });

  it('warns of a label that the template lacks', async () => {
    const request = { cluster: await clusterWith(box, [1]), workload, namespace: 'a', replicas: 1 };
    const { warnings } = await box.admin.reserve({ ...request, selector: { matchLabels: { ap: 'web' } } });
    expect(warnings).toEqual([expect.stringContaining('needs the label ap,')]);
  });

  it.each([
    [{}, /^selector: must name a label's value/],
    [{ app: 'web' }, /^selector: .*"app"/],
    [
      { matchLabels: { app: 'db' } },
      /^selector: does not select the pods of main, which have the label app=web/,
    ],
    [{ matchLabels: { 'apps.kubernetes.io/pod-index': '0' } }, /^selector: .* differs on each pod/],
    [
      { matchExpressions: [{ key: 'a', operator: 'In', values: Array(2000).fill('a') }] },
      /^selector: is larger/,
    ],
  ])('refuses selector %#', async (selector, detail) => {
    const { json } = await box.send('POST', '/v1/reservations', {
      cluster: 'any',
      workload,
      replicas: 1,
      selector,
    });
    expect(json).toMatchObject({ status: 400, detail: expect.stringMatching(detail) });
  });
}
