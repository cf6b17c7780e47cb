import { expect, test } from 'vitest';
import { node, pod, times } from '../builders/objects.js';
import { expectText, region } from './browser.js';
import { describeDashboard, FORBIDDEN, names, row, snapshot, snapshotOf, table } from './scene.js';

const GPUS = { 'nvidia.com/gpu': '8' };

describeDashboard('the fleet page', (scene) => {
  const { join, open } = scene;

  test('follows clusters as they join, fill up and leave, and shows no zero for what is unknown', async () => {
    await join('steady', snapshot(1));
    const page = await open();
    await scene.admin.putCluster('new');
    await expectText(row(page, 'new')).toMatch(/^new No figures (– not observed ){4}never$/);

    await scene.admin.pushSnapshot('new', snapshot(1, 2));
    await expectText(row(page, 'new')).toContain('Ready 2 37% 3 of 8');
    await expectText(region(page, 'CPU')).toContain('33% 4 of 12 requested 8 schedulable');
    await scene.admin.pushSnapshot('new', snapshot(4, 4));
    await expectText(region(page, 'Needs attention')).toContain('Full new CPU 100% requested');

    await scene.admin.deleteCluster('new');
    await expectText(names(page)).toBe('steady');
  });

  test('keeps the figures of a cluster that goes stale, gives their age and the cause, and recovers', async () => {
    await join('flaky', snapshot(3));
    const page = await open();
    await scene.admin.pushSnapshot('flaky', { ...snapshot(3), pods: FORBIDDEN });
    await expectText(row(page, 'flaky')).toMatch(/Stale 1 75% 3 of 4 .* stale, \w+ ago/);
    await expectText(region(page, 'Needs attention')).toContain('(Forbidden): pods is forbidden');
    await expectText(region(page, 'CPU')).toContain('1 schedulable 1 in stale clusters');

    await scene.admin.pushSnapshot('flaky', snapshot(2));
    await expectText(row(page, 'flaky')).toContain('Ready 1 50% 2 of 4');
    expect(await region(page, 'Needs attention').count()).toBe(0);

    await names(page).click();
    await region(page, 'Condition changes').waitFor();
    await expect.poll(() => region(page, 'History').locator('.stale-band').count()).toBe(4);
    await expectText(region(page, 'Condition changes')).toContain('Forbidden pods is forbidden');
    await scene.admin.putCluster('flaky', { staleAfter: '1s' });
    await expectText(page.getByRole('main')).toMatch(/figures are from \w+ ago. Snapshots have stopped/);
  });

  test('sorts and filters by keyboard, and keeps both in the URL', async () => {
    await join('a-unknown', undefined, { labels: { env: 'prod' } });
    await join('b-busy', snapshot(3, 3), { labels: { env: 'prod' } });
    await join('c-idle', snapshot(1), { labels: { env: 'test' } });
    const page = await open('#/', { expectedErrors: /status of 400/ });
    const filter = async (label: string, text: string) => {
      await page.getByLabel(label).fill(text);
      await page.keyboard.press('Enter');
    };
    await table(page).getByRole('button', { name: 'CPU' }).press('Enter');
    await expectText(names(page)).toBe('b-busy c-idle a-unknown');
    await page.keyboard.press('Enter');
    await expectText(names(page)).toBe('c-idle b-busy a-unknown');

    await filter('Label selector', 'env=prod');
    await page.reload();
    await expectText(names(page)).toBe('b-busy a-unknown');
    await expectText(region(page, 'CPU')).toContain('6 of 8 requested');

    await filter('Property selector', 'nodes>>1');
    await expectText(page.getByRole('alert')).toContain('clause 1');
    await filter('Property selector', 'kubernetes-fleet.io/node-count>=2');
    await expectText(names(page)).toBe('b-busy');
  });

  test('pages a long table', async () => {
    for (let index = 1; index <= 52; index++) await join(`edge-${index}`);
    const page = await open();
    await page.getByRole('button', { name: 'Next' }).click();
    await expectText(names(page)).toBe('edge-51 edge-52');
    await page.getByRole('searchbox', { name: 'Name' }).fill('ge-7');
    await expectText(names(page)).toBe('edge-7');
  });

  test.each([
    [
      'Nodes down',
      '2 of 2 nodes not ready',
      [node('a', {}, { ready: false }), node('b', {}, { ready: false })],
      [pod('a', { cpu: '2' })],
    ],
    ['Cordoned', '1 of 1 node cordoned', [node('a', {}, { unschedulable: true })], [pod('a', { cpu: '1' })]],
    [
      'Nodes down',
      'nothing schedulable of: GPUs',
      [node('a'), node('gpu', GPUS, { ready: false })],
      [pod('gpu', GPUS)],
    ],
    ['No nodes', 'has no nodes', [], []],
    ['Pods pending', '200 pods without a node', [node('a')], times(200, pod(undefined, { cpu: '8' }))],
    ['Full', 'Pod slots 100% requested', [node('a', { pods: '1' })], [pod('a', { cpu: '1' })]],
    ['Tainted', 'Only tainted nodes', [node('a', {}, { taints: [{ key: 'k', effect: 'NoExecute' }] })], []],
  ])('calls a cluster "%s" for: %s', async (status, cause, nodes, pods) => {
    await join('odd', snapshotOf(nodes, pods));
    const page = await open();
    await expectText(row(page, 'odd')).toContain(`odd ${status}`);
    await expectText(region(page, 'Needs attention')).toContain(cause);
    await names(page).click();
    await expectText(page.locator('main > .notice b')).toBe(`${status}.`);
  });

  test('counts as ready only what needs no attention, ranks the dead first, and shows every cause whole', async () => {
    const long = { error: { reason: 'Forbidden', message: `${'pods is forbidden, '.repeat(25)}the end` } };
    for (let index = 0; index < 18; index++) await join(`fine-${index}`, snapshot(1));
    for (let index = 0; index < 4; index++) {
      await join(`full-${index}`, snapshot(4));
      await join(`blind-${index}`, snapshot(1));
      await scene.push(`blind-${index}`, { ...snapshot(1), pods: long });
    }
    for (const name of ['new-0', 'new-1']) await join(name);
    await join('y-silent', snapshot(1), { staleAfter: '1s' });
    await join('z-dead', snapshotOf([node('a', {}, { ready: false })]));
    const page = await open();
    const attention = region(page, 'Needs attention');
    await expectText(region(page, 'Clusters')).toContain('18 ready 12 need attention');
    await expectText(attention.getByRole('link')).toBe('z-dead y-silent new-0 new-1 blind-0');
    await attention.getByRole('button', { name: 'Show all 12' }).click();
    await expect.poll(() => attention.getByRole('link').count()).toBe(12);
    expect(
      await page.evaluate(
        "[...document.querySelectorAll('.detail')].some((each) => each.scrollHeight > each.clientHeight)",
      ),
    ).toBe(false);
  });

  test('lets the click or the Tab through that applies a selector', async () => {
    await join('a-other', snapshot(4));
    await join('prod', snapshot(1), { labels: { env: 'prod' } });
    const page = await open();
    await region(page, 'History').getByRole('slider').first().waitFor();
    await page.getByLabel('Label selector').fill('env=prod');
    await page.getByRole('link', { name: 'prod', exact: true }).click({ delay: 600 });
    await expectText(page.getByRole('heading', { level: 1 })).toBe('prod');
    await page.goBack();
    await expectText(names(page)).toBe('prod');

    await page.getByLabel('Property selector').fill('kubernetes-fleet.io/node-count>=1');
    await Promise.all([page.waitForResponse('**/v1/watch?*propertySelector*'), page.keyboard.press('Tab')]);
    await expectText(page.locator(':focus')).toBe('1h');
  });

  test('names a label key that no cluster has', async () => {
    await join('prod', snapshot(1), { labels: { env: 'prod' } });
    const page = await open('#/?labels=evn%3Dprod');
    await expectText(page.getByRole('main')).toContain('No cluster has the label "evn".');
  });

  test('comes back to where the list was scrolled', async () => {
    for (let index = 10; index < 40; index++)
      await join(`c-${index}`, snapshot(1), { labels: { env: 'prod' } });
    const page = await open('#/?labels=env');
    await region(page, 'History').getByRole('slider').first().waitFor();
    await page.getByRole('link', { name: 'c-30' }).scrollIntoViewIfNeeded();
    const position = await page.evaluate<number>('scrollY');
    expect(position).toBeGreaterThan(500);
    await page.getByRole('link', { name: 'c-30' }).click();
    await region(page, 'Condition changes').waitFor();
    expect(await page.evaluate('scrollY')).toBe(0);
    await page.goBack();
    await region(page, 'History').getByRole('slider').first().waitFor();
    await expect.poll(() => page.evaluate('scrollY')).toBe(position);
  });

  test.each([880, 1000])('keeps a name on one line at %i px', async (width) => {
    await join('prod-eu-west-1', snapshotOf([node('a', GPUS, { ready: false }), node('b', GPUS)]));
    const page = await open('#/', { viewport: { width, height: 800 } });
    expect((await names(page).boundingBox())!.height).toBeLessThan(25);
  });

  test('guides through joining until the first figures come', async () => {
    const page = await open();
    await expectText(page.getByRole('main')).toContain('npm install --global');
    await join('lab');
    await expectText(page.getByRole('main')).toContain('lab is registered');
    await expectText(page.getByRole('main')).toContain(
      `fleetgauge push --hub ${scene.hub.url} --cluster lab -f -`,
    );
    await scene.push('lab', snapshot(1));
    await expectText(page.getByRole('heading', { level: 1 })).toBe('Fleet');
  });
});
