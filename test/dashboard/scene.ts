import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, onTestFinished } from 'vitest';
import type { Registration, Snapshot } from '#client/index.js';
import type { Node, Pod } from '#domain/kubernetes/objects.js';
import { CAPABILITIES } from '#domain/snapshot/capabilities.js';
import { node, pod } from '../builders/objects.js';
import { ZONE } from '../builders/zoned-cluster.js';
import { BlackBox } from '../support/black-box.js';
import { ADMIN_TOKEN, startEmbeddedHub, type TestHub } from '../support/hub.js';
import { lacks } from '../support/programs.js';
import { launchChromium, openTab, type TabOptions } from './browser.js';

export const FORBIDDEN = { error: { reason: 'Forbidden', message: 'pods is forbidden' } };
export const WORKLOAD = {
  metadata: { name: 'web' },
  spec: { containers: [{ name: 'web', resources: { requests: { cpu: '1' } } }] },
};
export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };
export const HUB_AWAY = { expectedErrors: /net::ERR_|status of 503/ };

export function snapshotOf(nodes: Node[], pods: Pod[] = []): Snapshot {
  return {
    kubernetesVersion: 'v1.34.3',
    capabilities: [...CAPABILITIES],
    nodes: { items: nodes },
    pods: { items: pods },
    priorityClasses: { items: [] },
  };
}

/** Nodes of 4 CPU in two zones, each with one pod that requests so many. */
export function snapshot(...requests: number[]): Snapshot {
  return snapshotOf(
    requests.map((_cpu, index) => node(`n${index}`, {}, { labels: { [ZONE]: `zone-${index % 2}` } })),
    requests.map((cpu, index) => pod(`n${index}`, { cpu: `${cpu}` })),
  );
}

export const table = (page: Page, name = 'Clusters') => page.getByRole('table', { name, exact: true });
export const row = (page: Page, name: string) => table(page).getByRole('row').filter({ hasText: name });
export const names = (page: Page) => table(page).getByRole('link');

/** A hub and a browser. */
export class Scene extends BlackBox {
  browser!: Browser;

  /** A cluster for this test alone. */
  readonly join = async (name: string, first?: Snapshot, registration?: Registration) => {
    await this.admin.putCluster(name, registration);
    onTestFinished(() => this.admin.deleteCluster(name));
    if (first) await this.push(name, first);
  };

  readonly open = async (fragment = '#/', options?: TabOptions) => {
    const link = `${this.hub.url}/${fragment}${fragment.includes('?') ? '&' : '?'}token=${ADMIN_TOKEN}`;
    const page = await openTab(this.browser, link, options);
    await page.getByText('Live', { exact: true }).waitFor();
    return page;
  };
}

export function describeDashboard(
  title: string,
  define: (scene: Scene) => void,
  start: (() => Promise<TestHub>) | false = () => startEmbeddedHub(['--stale-after', '1h']),
) {
  describe.skipIf(!start || lacks('the dashboard', 'chromium'))(title, () => {
    const scene = new Scene();
    beforeAll(async () => {
      if (start) [scene.hub, scene.browser] = await Promise.all([start(), launchChromium()]);
    });
    afterAll(() => Promise.all([scene.browser.close(), scene.hub.close()]));
    define(scene);
  });
}
