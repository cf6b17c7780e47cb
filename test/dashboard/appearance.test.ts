import { expect, test } from 'vitest';
import { podOf } from '../builders/objects.js';
import { ZONE } from '../builders/zoned-cluster.js';
import { axeFindings, expectText } from './browser.js';
import { describeDashboard, FORBIDDEN, snapshot, WORKLOAD } from './scene.js';

describeDashboard('the look of every page', (scene) => {
  const { join, open } = scene;

  test.each([
    ['light', 1280],
    ['dark', 900],
    ['light', 340],
  ] as const)(
    'passes axe, and fits the screen with no bar squeezed: %s, %i px',
    async (colorScheme, width) => {
      const long = 'a-long-name-'.repeat(20) + 'x';
      await join('full', snapshot(4));
      await join('tight', snapshot(3.8));
      await join('unknown');
      const busy = snapshot(0, 1, 3, 4);
      (busy.pods as { items: object[] }).items.push(podOf('Job/big', undefined, { cpu: '9' }));
      const nodePools = [{ name: 'main', nodeSelector: { [ZONE]: 'zone-0' }, maxNodes: 4 }];
      await join(long, busy, { nodePools, labels: { env: 'prod' }, taints: [{ key: 'upgrading' }] });
      await scene.admin.reserve({ cluster: long, workload: WORKLOAD, replicas: 1 });
      await scene.admin.pushSnapshot(long, { ...snapshot(0, 1, 3, 4), pods: FORBIDDEN });
      const page = await open('#/', { colorScheme, viewport: { width, height: 800 } });
      const check = async (...loaded: string[]) => {
        for (const text of loaded) await expectText(page.getByRole('main')).toContain(text);
        expect(await axeFindings(page)).toEqual([]);
        expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(width);
        const barWidths = "[...document.querySelectorAll('.bar')].map((bar) => bar.clientWidth)";
        expect(Math.min(...(await page.evaluate<number[]>(barWidths)))).toBeGreaterThan(60);
      };
      await check('Forbidden', 'in stale clusters', 'Now');
      for (const [fragment, ...loaded] of [
        [`/clusters/${long}`, '1 of 1', 'Now', 'Collected', 'default/Job/big'],
        [`/clusters/${long}?node=n1`, 'on any one', 'zone-0', '1 of pods'],
        [`/clusters/${long}?view=headroom`, 'Can add', 'to move'],
        [`/clusters/${long}?view=details`, 'node-count'],
        ['/usage', 'of all'],
        ['/usage?by=node-label', 'zone-1'],
        ['/join', 'is registered'],
      ]) {
        await page.goto(`${scene.hub.url}/#${fragment}`);
        await check(...loaded);
      }
      await page.goto(`${scene.hub.url}/#/fit`);
      await page.getByRole('button', { name: 'Web service' }).click();
      await check('insufficient cpu');
    },
  );

  test("follows the system's theme until another is chosen", async () => {
    const page = await open('#/', { colorScheme: 'dark' });
    const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
    expect(await background()).toBe('rgb(13, 17, 23)');
    await page.getByRole('button', { name: 'Switch theme' }).click();
    await page.reload();
    expect(await background()).toBe('rgb(245, 246, 248)');
  });
});
