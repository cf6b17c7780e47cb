import { type Page } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { node, podOf, times } from '../builders/objects.js';
import { ZONE } from '../builders/zoned-cluster.js';
import { expectText, region } from './browser.js';
import { describeDashboard, names, PHONE, row, snapshot, snapshotOf, table, WORKLOAD } from './scene.js';

const legend = (page: Page) => page.getByRole('list', { name: 'Nodes by free room' });

describeDashboard('the page of a cluster', (scene) => {
  const { join, open } = scene;

  test('maps the free room, lists the nodes, and finds one by name', async () => {
    await join('patchy', snapshot(3, 2, 3, 4));
    const page = await open('#/clusters/patchy');
    await expectText(region(page, 'CPU')).toContain('4 schedulable ≤ 2 on one node');
    await page.getByRole('link', { name: 'nodes' }).click();
    const map = region(page, 'Free room by node');
    await expectText(map).toContain('CPU: 4 free over 4 open nodes, and at most 2 on any one.');
    await expectText(legend(page)).toBe('≥ 2 × 1 ≥ 1 × 3 None × 1');
    await expectText(region(page, 'Node')).toContain('n1 Ready CPU 50% 2 of 4');
    await map.getByRole('slider').press('End');
    await page.reload();
    await expectText(region(page, 'Node')).toMatch(/n3 Ready CPU 100% 4 of 4 .* 1 of pods in default: cpu 4/);
    await map.getByRole('slider').hover({ position: { x: 100, y: 20 } });
    await expectText(region(page, 'Node')).toContain('n0 Ready CPU 75% 3 of 4');
    await expectText(region(page, 'Node groups')).toContain('zone-0 2 of 2 75% 6 of 8');

    const listed = table(page, 'Nodes').locator('tbody').getByRole('button');
    await expectText(listed).toBe('n0 n1 n2 n3');
    await page.getByLabel('Node selector').fill('n2');
    await page.keyboard.press('Enter');
    await page.getByRole('button', { name: 'Find it as a name' }).click();
    await expectText(listed).toBe('n2');
    await listed.click();
    await expectText(region(page, 'Node')).toContain('n2 Ready');

    await page.getByRole('link', { name: 'details' }).click();
    await expectText(region(page, 'Properties')).toContain('resources.kubernetes-fleet.io/available-cpu 4');
  });

  test('says that a linked node is gone, and shows no other', async () => {
    await join('one', snapshot(1));
    const page = await open('#/clusters/one?node=n7');
    await expectText(region(page, 'Node')).toBe('n7 is not in this cluster. It may have been removed.');
  });

  test('marks an empty tainted node as closed, and keeps the shades beside a huge node', async () => {
    const tainted = node('tainted', { cpu: '512' }, { taints: [{ key: 'k', effect: 'NoExecute' }] });
    await join(
      'mixed',
      snapshotOf([tainted, ...[448, 16, 9, 8, 2].map((cpu) => node(`n${cpu}`, { cpu: `${cpu}` }))]),
    );
    const page = await open('#/clusters/mixed?view=nodes');
    await expectText(legend(page)).toBe('≥ 256 × 1 ≥ 16 × 2 ≥ 8 × 4 ≥ 2 × 5 Tainted × 1');
    await expectText(region(page, 'Free room by node')).toContain(
      'Another 512 is behind taints, closed to ordinary pods.',
    );
    await expectText(region(page, 'Node')).toContain('n448 Ready');
    await page.getByLabel('Tolerate taints').check();
    await expectText(region(page, 'Node')).toContain('tainted Tainted');
  });

  test('takes a finger on the map and on a chart', async () => {
    await join('large', snapshot(...times(600, 1)));
    const page = await open('#/clusters/large?view=nodes&order=name', PHONE);
    await page.getByRole('slider', { name: 'Map of nodes' }).tap({ position: { x: 52, y: 24 } });
    await expectText(region(page, 'Node')).toMatch(/^n1 Ready/);
    await page.getByRole('link', { name: 'overview' }).tap();
    const chart = page.getByRole('figure', { name: 'CPU' });
    await chart.getByRole('slider').tap();
    await expectText(chart.locator('figcaption')).toMatch(/\d\d:\d\d · 600 of 2400/);
  });

  test("shows a node group's warnings, and the zones where the hub's groups have no node", async () => {
    await join('racked', snapshotOf([node('r1')]));
    await join('plain', snapshot(1, 1));
    const member = (type: 'Node' | 'HyperNode', name: string) => ({
      type,
      selector: { exactMatch: { name } },
    });
    await scene.admin.putNodeGroup('rack', { tier: 1, members: [member('Node', 'r1')] });
    await scene.admin.putNodeGroup('row', {
      tier: 2,
      members: [member('HyperNode', 'rack'), member('HyperNode', 'lost')],
    });
    onTestFinished(async () => {
      for (const name of ['row', 'rack']) await scene.admin.deleteNodeGroup(name);
    });
    const page = await open('#/clusters/racked?view=nodes');
    const groups = region(page, 'Node groups');
    await expectText(groups).toMatch(/row names groups that do not exist: lost .* rack tier 1 1 of 1/);
    await page.goto(`${scene.hub.url}/#/clusters/plain?view=nodes`);
    await expectText(groups).toContain('zone-1 1 of 1');
    expect(await groups.innerText()).not.toContain('0 of 0');
  });

  test("shows a reservation's owner and amounts, and its room as taken", async () => {
    await join('held', snapshot(1, 1));
    const { token } = await scene.admin.createToken({ role: 'scheduler', description: 'ml-scheduler' });
    const request = { cluster: 'held', workload: WORKLOAD, replicas: 6, ttlSeconds: 3600 };
    const { json } = await scene.send('POST', '/v1/reservations', request, {
      authorization: `Bearer ${token}`,
    });
    const page = await open();
    await expectText(row(page, 'held')).toContain('Reserved 2 25% 2 of 8 6 reserved');
    await names(page).click();
    await expectText(region(page, 'Reservations')).toMatch(
      /web .* ml-scheduler cpu 6 6 of 6 \w+ ago in (59|60)m/,
    );
    await expectText(region(page, 'CPU')).toContain('0 schedulable after 6 reserved');
    await page.getByRole('link', { name: 'nodes' }).click();
    await expectText(legend(page)).toBe('None × 2');
    await scene.admin.releaseReservation(json.id as string);
    await expectText(legend(page)).toBe('≥ 2 × 2');
  });

  test('shows pending work, the headroom of pools, and what the loss of each zone strands', async () => {
    const nodes = ['a', 'b'].map((zone) => node(zone, {}, { labels: { pool: 'main', [ZONE]: zone } }));
    const conditions = [{ type: 'PodScheduled', reason: 'Unschedulable', message: 'Insufficient cpu' }];
    const waiting = { ...podOf('Job/huge', undefined, { cpu: '9' }), status: { conditions } };
    const running = [
      ...times(3, podOf('StatefulSet/db', 'a', { cpu: '1' })),
      ...times(3, podOf('StatefulSet/db', 'b', { cpu: '1' })),
    ];
    const nodePools = [{ name: 'main', nodeSelector: { pool: 'main' }, maxNodes: 5 }];
    await join('busy', snapshotOf(nodes, [...running, waiting]), { nodePools });
    const page = await open('#/clusters/busy');
    await expectText(region(page, 'Pending work')).toContain(
      'default/Job/huge requesting cpu 9 1 Insufficient cpu',
    );
    await page.getByRole('link', { name: 'headroom' }).click();
    await expectText(region(page, 'Node pools')).toContain('main declared 2 of 5 3 nodes CPU 4, Memory 16Gi');
    await expectText(region(page, 'If nodes are lost')).toContain(
      'a 1 node, 3 pods to move 2 pods None adding 1 node in main 2 of default/StatefulSet/db: 1 node: insufficient cpu',
    );
  });

  test('shows what a member sends as text', async () => {
    const markup = '<img src=x onerror=alert(1)>';
    const labels = { [ZONE]: markup };
    const taints = [{ key: markup, effect: 'NoSchedule' }];
    const nodes = { items: [node('n', {}, { labels, taints })] };
    await join('hostile', { kubernetesVersion: markup, nodes, pods: { items: [] } });
    await scene.admin.pushSnapshot('hostile', {
      nodes,
      pods: { error: { reason: 'Broken', message: markup } },
    });
    const page = await open();
    const images = page.getByRole('main').locator('img');
    await expectText(region(page, 'Needs attention')).toContain(markup);
    expect(await images.count()).toBe(0);

    await names(page).click();
    await expectText(region(page, 'Condition changes')).toContain(markup);
    await page.getByRole('link', { name: 'nodes' }).click();
    await page.getByText('2 labels').click();
    await expectText(region(page, 'Node')).toContain(`taint ${markup}:NoSchedule`);
    await expectText(region(page, 'Node')).toContain(`${ZONE}=${markup}`);
    await expectText(region(page, 'Node groups')).toContain(markup);
    expect(await images.count()).toBe(0);
  });
});
