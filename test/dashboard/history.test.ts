import type { Registration, Snapshot } from '#client/index.js';
import { type Page } from 'playwright-core';
import { afterAll, expect, test } from 'vitest';
import { Store } from '#store/store.js';
import { node, pod, times } from '../builders/objects.js';
import { startEmbeddedHub } from '../support/hub.js';
import { shiftedClock } from '../support/shifted-clock.js';
import { expectText, region } from './browser.js';
import { describeDashboard, names, snapshot, snapshotOf } from './scene.js';

const MINUTE = 60_000;
const clock = shiftedClock();
afterAll(clock.close);

describeDashboard(
  'history',
  (scene) => {
    const { join, open } = scene;

    /** Pushes each snapshot so many minutes ago, by the hub's clock. */
    async function replay(
      name: string,
      steps: [minutesAgo: number, Snapshot][],
      registration?: Registration,
    ) {
      await clock.shift(-steps[0]![0] * MINUTE);
      await join(name, undefined, registration);
      for (const [minutesAgo, each] of steps) {
        await clock.shift(-minutesAgo * MINUTE);
        await scene.push(name, each);
      }
    }

    const captionAt = async (page: Page, title: string, key: string) => {
      const chart = page.getByRole('figure', { name: title });
      await chart.getByRole('slider').press(key);
      return (await chart.locator('figcaption').innerText()).replace(/\s+/g, ' ');
    };

    test('keeps a short peak, full pod slots and a failed node until the next morning', async () => {
      const nodes = (ready = true) => [node('a', { pods: '3' }), node('b', { pods: '3' }, { ready })];
      const calm = snapshotOf(nodes(), [pod('a', { cpu: '1' })]);
      const full = snapshotOf(
        nodes(false),
        times(3, pod('a', { cpu: '1' })).concat(pod('b', { cpu: '4' }), pod('b'), pod('b')),
      );
      // All within one period of ten minutes.
      const night = 720 + ((Date.now() / MINUTE) % 10) - 1;
      await replay(
        'spiky',
        [
          [night, calm],
          [night - 2, full],
          [night - 4, calm],
          [0, calm],
        ],
        { staleAfter: '24h' },
      );
      await scene.hub.service.stop('SIGTERM');
      const store = await Store.open({ dataDir: (scene.hub as { dataDir: string }).dataDir });
      await store.history.thin(Date.now(), 1440 * MINUTE);
      await store.close();
      await scene.hub.service.start();
      expect((await scene.admin.getHistory('spiky')).items).toHaveLength(1);

      const page = await open('#/clusters/spiky');
      expect(await captionAt(page, 'CPU', 'Home')).toMatch(/peak 87% .* at worst · 7 of 8 · 0 schedulable/);
      expect(await captionAt(page, 'Pod slots', 'Home')).toMatch(/peak 100% .* at worst · 6 of 6/);
      expect(await captionAt(page, 'Ready nodes', 'Home')).toMatch(/at worst 1 not ready .* 1 of 2/);
      expect(await captionAt(page, 'CPU', 'End')).toMatch(/\d · 1 of 8 · 7 schedulable/);
    });

    test("hatches three minutes without the hub, in the cluster's chart and the fleet's, and has an event", async () => {
      await replay('steady', [[10, snapshot(1)]]);
      await scene.hub.service.stop();
      await clock.shift(-7 * MINUTE);
      await scene.hub.service.start();
      expect((await scene.admin.getHistory('steady')).items.at(-1)!.stale).toBe(true);
      await scene.push('steady', snapshot(1));
      await scene.admin.putCluster('steady', { staleAfter: '1h' });
      await clock.shift(0);

      const page = await open();
      expect(await captionAt(page, 'CPU', 'End')).toContain('1 of 4 · 3 schedulable · 1 cluster');
      expect(await page.locator('.stale-band').count()).toBe(2);
      await names(page).click();
      await expectText(region(page, 'Condition changes')).toMatch(
        /Ready True ApiServerHealthy .* [67]m\w* ago Ready Unknown HubUnavailable .* 9m\w* ago/,
      );
      expect(await captionAt(page, 'CPU', 'End')).not.toContain('stale');
      expect(await captionAt(page, 'CPU', 'ArrowLeft')).toContain('stale');
    });
  },
  () => startEmbeddedHub([], { variables: clock.variables }),
);
