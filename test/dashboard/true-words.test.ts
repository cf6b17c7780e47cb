import { test } from 'vitest';
import { node, pod, times } from '../builders/objects.js';
import { expectText, openTab, region } from './browser.js';
import { describeDashboard, row, snapshot, snapshotOf, WORKLOAD } from './scene.js';

describeDashboard('what a page says is so', (scene) => {
  const { join, open } = scene;

  test('makes neither an overload nor an outage of a cluster that was resized', async () => {
    await join('elastic', snapshot(2, 2));
    for (const nodes of [10, 2, 10]) await scene.push('elastic', snapshot(...times(nodes, 2)));
    const history = region(await open('#/clusters/elastic'), 'History');
    await expectText(history).toContain('CPU peak 50%');
    await expectText(history).not.toContain('not ready');
  });

  test("shows a pool's limits as they were written", async () => {
    const nodePools = {
      items: [{ metadata: { name: 'general' }, spec: { limits: { cpu: '1000', memory: '500Gi' } } }],
    };
    await join('karpenter', { ...snapshot(1), nodePools });
    await expectText(region(await open('#/clusters/karpenter?view=headroom'), 'Node pools')).toContain(
      'up to cpu 1000, memory 500Gi',
    );
  });

  test('does not call a cluster Ready whose room is nearly all cordoned or tainted', async () => {
    const cordoned = [1, 2, 3].map((index) => node(`c${index}`, {}, { unschedulable: true }));
    const tainted = node('big', { cpu: '64' }, { taints: [{ key: 'a', effect: 'NoSchedule' }] });
    await join('drained', snapshotOf([node('a'), ...cordoned], [pod('a', { cpu: '3' })]));
    await join('walled', snapshotOf([node('a'), tainted], [pod('a', { cpu: '3900m' })]));
    const page = await open();
    await expectText(row(page, 'drained')).toContain('Nearly full');
    await expectText(row(page, 'walled')).toContain('Tainted');
  });

  test('does not say that a workload fits in a cluster that is not ready', async () => {
    await join('down', { ...snapshot(0), healthy: false });
    const page = await open('#/fit');
    await page.getByRole('textbox', { name: 'Manifest' }).fill(JSON.stringify(WORKLOAD));
    await page.getByRole('button', { name: 'Check fit' }).click();
    await expectText(page.getByRole('main')).toMatch(
      /No cluster has room .* 4 replicas in clusters that are not ready .* down \w+ ago Not ready/,
    );
  });

  test('suggests no name that is taken', async () => {
    await join('prod-1', snapshot(0));
    await expectText((await open('#/join')).getByRole('main')).toMatch(
      /Reporting so far: 1 cluster .* fleetgauge join prod-2 /,
    );
  });

  test("does not pass a team's part off as the whole", async () => {
    const { token } = await scene.admin.createToken({
      role: 'reader',
      clusterSelector: 'env=prod',
      namespaces: ['shop'],
    });
    const page = await openTab(scene.browser, `${scene.hub.url}/#token=${token}`);
    const main = page.getByRole('main');
    await expectText(main).toContain('No cluster is in your scope');
    await join('shared', snapshotOf([node('a')], [pod('a', { cpu: '3' }), pod(undefined, { cpu: '9' })]), {
      labels: { env: 'prod' },
    });
    await page.getByRole('link', { name: 'shared' }).first().click();
    await expectText(region(page, 'Pending work')).toContain('The pods that wait are in other namespaces');
    await page.getByRole('navigation', { name: 'Pages' }).getByRole('link', { name: 'Usage' }).click();
    await expectText(main).toContain('Nothing is requested in your namespaces');
  });
});
