import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { node, pod } from '../builders/objects.js';
import { expectText } from './browser.js';
import { describeDashboard, FORBIDDEN, snapshotOf, table } from './scene.js';

describeDashboard('the usage page', (scene) => {
  const { join, open } = scene;

  test('sums the fleet by namespace or label, marks the stale share, and saves a CSV that holds no formula', async () => {
    const of = (namespace: string, team: string, cpu: string) =>
      pod('n', { cpu }, { metadata: { namespace, labels: { team } } });
    await join('a', snapshotOf([node('n')], [of('shop', 'retail', '1500m'), of('ci', '=1+1', '500m')]));
    await join('b', snapshotOf([node('n')], [of('shop', 'retail', '2')]));
    await scene.push('b', { ...snapshotOf([node('n')]), pods: FORBIDDEN });
    const page = await open('#/usage');
    await expectText(table(page, 'Usage')).toMatch(/shop 3.5 87% of all 2 stale .* ci 500m 12% of all/);

    await page.getByRole('button', { name: 'Pod label' }).click();
    await expectText(table(page, 'Usage')).toMatch(/^team .* retail 3.5 /);
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.getByRole('button', { name: 'Download CSV' }).click(),
    ]);
    const [headers, ...rows] = readFileSync(await download.path(), 'utf8')
      .trim()
      .split('\n')
      .map((line) => line.split(','));
    const column = (header: string) => rows.map((cells) => cells[headers!.indexOf(header)]);
    expect(['team', 'cpu requested', 'cpu requested (stale)'].map(column)).toEqual([
      ['retail', "'=1+1"],
      ['3.5', '0.5'],
      ['2', ''],
    ]);

    await page.goto(`${scene.hub.url}/#/clusters/a`);
    await page.getByRole('link', { name: 'usage →' }).click();
    await expectText(table(page, 'Usage')).toContain('shop 1.5 75% of all');
  });
});
