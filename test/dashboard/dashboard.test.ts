import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import type { Registration, Snapshot } from '#client/index.js';
import { ADMIN_TOKEN, startEmbeddedHub, type TestHub } from '../support/hub.js';
import { node, pod } from '../builders/objects.js';
import { lacks } from '../support/programs.js';
import { until } from '../support/service.js';
import { axeFindings, expectText, launchChromium, openTab, region, type TabOptions } from './browser.js';

const ZONE = 'topology.kubernetes.io/zone';
const FORBIDDEN = { error: { reason: 'Forbidden', message: 'pods is forbidden' } };
const WORKLOAD = {
  metadata: { name: 'web' },
  spec: { containers: [{ name: 'web', resources: { requests: { cpu: '1' } } }] },
};
const DEPLOYMENT = `kind: Secret
stringData: {password: hunter2}
---
kind: Deployment
spec:
  template:
    spec:
      containers:
        - name: web
          resources: {requests: {cpu: 2}}
`;

/** Nodes of 4 CPU, each with one pod that requests so many. */
function snapshot(...requests: number[]): Snapshot {
  return {
    kubernetesVersion: 'v1.34.3',
    nodes: {
      items: requests.map((_cpu, index) =>
        node(`n${index}`, {}, { labels: { [ZONE]: `zone-${index % 2}` } }),
      ),
    },
    pods: { items: requests.map((cpu, index) => pod(`n${index}`, { cpu: `${cpu}` })) },
  };
}

describe.skipIf(lacks('the dashboard', 'chromium'))('the dashboard', () => {
  let hub: TestHub;
  let browser: Browser;
  beforeAll(async () => {
    [hub, browser] = await Promise.all([startEmbeddedHub(['--stale-after', '1h']), launchChromium()]);
  });
  afterAll(() => Promise.all([browser.close(), hub.close()]));

  /** A cluster for this test alone. */
  async function join(name: string, first?: Snapshot, registration?: Registration) {
    await hub.admin.putCluster(name, registration);
    onTestFinished(() => hub.admin.deleteCluster(name));
    if (!first) return;
    await hub.admin.pushSnapshot(name, first);
    await until(`the figures of ${name}`, async () => (await hub.admin.getCluster(name)).resources.cpu);
  }

  async function open(fragment = '#/', options?: TabOptions) {
    const page = await openTab(browser, `${hub.url}/#token=${ADMIN_TOKEN}`, options);
    await page.getByText('Live', { exact: true }).waitFor();
    await page.goto(`${hub.url}/${fragment}`);
    return page;
  }

  const table = (page: Page) => page.getByRole('table', { name: 'Clusters', exact: true });
  const row = (page: Page, name: string) => table(page).getByRole('row').filter({ hasText: name });
  const names = (page: Page) => table(page).getByRole('link');

  test('is served under a strict policy that leaves the API docs working', async () => {
    const policy = (await fetch(hub.url)).headers.get('content-security-policy');
    expect(policy).toContain("default-src 'none'");
    expect(policy).not.toMatch(/unsafe|\*|data:/);
    await expectText(
      await openTab(browser, `${hub.url}/docs`).then((page) => page.locator('body')),
    ).toContain('/v1/clusters');
  });

  test("signs in from the hub's link, forgets the link, and shows an empty fleet how to join", async () => {
    const page = await openTab(browser, `${hub.url}/#token=${ADMIN_TOKEN}`);
    await expectText(page.getByRole('main')).toContain(`fleetgauge join prod-1 --hub ${hub.url}`);
    const history = await (await page.context().newCDPSession(page)).send('Page.getNavigationHistory');
    expect(history.entries.map(({ url }) => url)).toEqual(['about:blank', `${hub.url}/#/`]);
    expect(await axeFindings(page)).toEqual([]);

    await page.reload();
    await page.getByRole('button', { name: 'Sign out' }).click();
    await page.reload();
    await expectText(page.getByRole('heading')).toBe('Sign in');
  });

  test('asks for a token, says why one is refused, and signs out when it is revoked', async () => {
    await join('one', snapshot(1));
    const page = await openTab(browser, `${hub.url}/#/clusters/one`, { expectedErrors: /status of 40[13]/ });
    const enter = async (token: string) => {
      await page.getByLabel('Token').fill(token);
      await page.keyboard.press('Enter');
    };
    await enter('wrong');
    await expectText(page.getByRole('alert')).toContain('token is unknown');
    await enter((await hub.admin.createToken({ role: 'agent', cluster: 'one' })).token);
    await expectText(page.getByRole('alert')).toContain('not agent');
    expect(await axeFindings(page)).toEqual([]);

    const { id, token } = await hub.admin.createToken({ role: 'reader' });
    await enter(` ${token} `);
    await expectText(region(page, 'CPU')).toContain('1 of 4 requested');
    await hub.admin.revokeToken(id);
    await expectText(page.getByRole('main')).toMatch(/Sign in .*has been revoked/);
  });

  test('follows clusters as they join, fill up and leave, and shows no zero for what is unknown', async () => {
    await join('steady', snapshot(1));
    const page = await open();
    await hub.admin.putCluster('new');
    await expectText(row(page, 'new')).toMatch(/^new No figures (– not observed ){4}never$/);

    await hub.admin.pushSnapshot('new', snapshot(1, 2));
    await expectText(row(page, 'new')).toContain('Ready 2 37% 3 of 8');
    await expectText(region(page, 'CPU')).toContain('33% 4 of 12 requested 8 schedulable');
    await hub.admin.pushSnapshot('new', snapshot(4, 4));
    await expectText(region(page, 'Needs attention')).toContain('Full new CPU 100% requested');

    await hub.admin.deleteCluster('new');
    await expectText(names(page)).toBe('steady');
  });

  test('keeps the figures of a cluster that goes stale, gives their age and the cause, and recovers', async () => {
    await join('flaky', snapshot(3));
    const page = await open();
    await hub.admin.pushSnapshot('flaky', { ...snapshot(3), pods: FORBIDDEN });
    await expectText(row(page, 'flaky')).toMatch(/Stale 1 75% 3 of 4 .* stale, \w+ ago/);
    await expectText(region(page, 'Needs attention')).toContain('(Forbidden): pods is forbidden');
    await expectText(region(page, 'CPU')).toContain('1 schedulable 1 stale');

    await hub.admin.pushSnapshot('flaky', snapshot(2));
    await expectText(row(page, 'flaky')).toContain('Ready 1 50% 2 of 4');
    expect(await region(page, 'Needs attention').count()).toBe(0);

    await names(page).click();
    await expect.poll(() => region(page, 'History').locator('.stale-band').count()).toBe(2);
    await expectText(region(page, 'Condition changes')).toContain('Forbidden: pods is forbidden');
    await hub.admin.putCluster('flaky', { staleAfter: '1s' });
    await expectText(page.getByRole('main')).toMatch(/figures are from \w+ ago. Snapshots have stopped/);
  });

  test("takes ages from the hub's clock, and renews them on a heartbeat that changes nothing", async () => {
    await join('quiet', snapshot(1));
    const page = await open();
    await page.clock.setSystemTime(Date.now() + 86_400_000);
    const observed = row(page, 'quiet').locator('time');
    const before = await observed.getAttribute('datetime');
    await hub.admin.pushSnapshot('quiet', snapshot(1));
    await expect.poll(() => observed.getAttribute('datetime')).not.toBe(before);
    await expectText(observed).toMatch(/^\d+s ago$/);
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

  test("shows a cluster's fragmentation, node groups and reservations", async () => {
    await join('patchy', snapshot(3, 2, 3, 4));
    await hub.admin.reserve({ cluster: 'patchy', workload: WORKLOAD, replicas: 2, ttlSeconds: 3600 });
    const page = await open('#/clusters/patchy');
    await expectText(region(page, 'CPU')).toContain('4 schedulable ≤ 2 on one node');
    const map = region(page, 'Free room by node');
    await expectText(map).toContain('CPU: 4 schedulable over 4 nodes, and at most 2 on any one.');
    await expectText(map.getByRole('listitem')).toBe('≥ 2 × 1 ≥ 1 × 2 < 125m × 1');
    await expectText(region(page, 'Node')).toContain('n1 CPU 50% 2 of 4');
    await map.getByRole('slider').press('End');
    await page.reload();
    await expectText(region(page, 'Node')).toContain('n3 CPU 100% 4 of 4');
    await map.getByRole('slider').hover({ position: { x: 100, y: 20 } });
    await expectText(region(page, 'Node')).toContain('n0 CPU 75% 3 of 4');

    await expectText(region(page, 'Node groups')).toContain('zone-0 2 of 2 75% 6 of 8');
    await expectText(region(page, 'Reservations')).toMatch(/web .* 2 of 2 \w+ ago in (59|60)m/);
    await expectText(region(page, 'Properties')).toContain('resources.kubernetes-fleet.io/available-cpu 4');
  });

  test('counts the replicas that fit, with reasons, and sends no Secret', async () => {
    await join('roomy', snapshot(0, 1));
    await join('shredded', snapshot(3, 3, 3));
    await join('unknown');
    const page = await open('#/fit', { expectedErrors: /status of 400/ });
    const answer = region(page, 'Replicas per cluster');
    const check = async (manifest: string) => {
      await page.getByRole('textbox', { name: 'Manifest' }).fill(manifest);
      await page.getByRole('button', { name: 'Check fit' }).click();
    };
    const [request] = await Promise.all([page.waitForRequest('**/v1/fit'), check(DEPLOYMENT)]);
    expect(request.postData()).not.toContain('hunter2');
    await expectText(answer).toContain('Room for 3 replicas in 1 of 3 clusters');
    await expectText(answer).toMatch(/shredded \w+ ago 0 3 nodes: insufficient cpu unknown never unknown/);

    await hub.admin.pushSnapshot('shredded', snapshot(4, 4, 1));
    await expectText(answer).toContain('Room for 4 replicas in 2 of 3 clusters');
    await check(DEPLOYMENT.replace('cpu: 2', 'cpu: lots'));
    await expectText(page.getByRole('alert')).toContain('resources.requests.cpu');
  });

  test('counts whole copies of several pod sets, and says what was counted', async () => {
    await join('roomy', snapshot(0, 0));
    await join('full', snapshot(4));
    const page = await open('#/fit');
    const podSets = [
      { name: 'master', count: 1, template: WORKLOAD },
      { name: 'worker', count: 3, template: WORKLOAD },
    ];
    await page.getByRole('textbox', { name: 'Manifest' }).fill(JSON.stringify({ podSets }));
    await page.getByRole('button', { name: 'Check fit' }).click();
    const answer = region(page, 'Copies per cluster');
    await expectText(answer).toContain(
      'Room for 2 copies in 1 of 2 clusters master: 1 pod requesting cpu 1 worker: 3 pods, each requesting cpu 1',
    );
    await expectText(answer).toMatch(/roomy \w+ ago 2 .* full \w+ ago 0 /);
  });

  test('shows what a member sends as text', async () => {
    const markup = '<img src=x onerror=alert(1)>';
    const labels = { [ZONE]: markup };
    const taints = [{ key: markup, effect: 'NoSchedule' }];
    const nodes = { items: [node('n', {}, { labels, taints })] };
    await join('hostile', { kubernetesVersion: markup, nodes, pods: { items: [] } });
    await hub.admin.pushSnapshot('hostile', {
      nodes,
      pods: { error: { reason: 'Broken', message: markup } },
    });
    const page = await open();
    const images = page.getByRole('main').locator('img');
    await expectText(region(page, 'Needs attention')).toContain(markup);
    expect(await images.count()).toBe(0);

    await names(page).click();
    await page.getByText('2 labels').click();
    await expectText(region(page, 'Node')).toContain(`taint ${markup}:NoSchedule`);
    await expectText(region(page, 'Node')).toContain(`${ZONE}=${markup}`);
    await expectText(region(page, 'Node groups')).toContain(markup);
    await expectText(region(page, 'Conditions')).toContain(markup);
    expect(await images.count()).toBe(0);
  });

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
      await join(long, snapshot(0, 1, 3, 4), { labels: { env: 'prod' }, taints: [{ key: 'upgrading' }] });
      await hub.admin.reserve({ cluster: long, workload: WORKLOAD, replicas: 1 });
      await hub.admin.pushSnapshot(long, { ...snapshot(0, 1, 3, 4), pods: FORBIDDEN });
      const page = await open('#/', { colorScheme, viewport: { width, height: 800 } });
      const check = async (...loaded: string[]) => {
        for (const text of loaded) await expectText(page.getByRole('main')).toContain(text);
        expect(await axeFindings(page)).toEqual([]);
        expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(width);
        const barWidths = "[...document.querySelectorAll('.bar')].map((bar) => bar.clientWidth)";
        expect(Math.min(...(await page.evaluate<number[]>(barWidths)))).toBeGreaterThan(60);
      };
      await check('Forbidden', '1 stale');
      await page.goto(`${hub.url}/#/clusters/${long}`);
      await check('on any one', 'zone-0', '1 of 1', 'Now', 'Collected: ');
      await page.goto(`${hub.url}/#/fit`);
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

  test('asks again for a panel that failed to load, though nothing has changed', async () => {
    await join('unlucky', snapshot(1));
    const page = await open('#/', { expectedErrors: /net::ERR_FAILED/ });
    await page.route('**/nodes', (route) => route.abort());
    await names(page).click();
    await expectText(region(page, 'Free room by node')).toContain('Cannot reach the hub');
    await page.unrouteAll();
    await expectText(region(page, 'Free room by node')).toContain('3 schedulable over 1 node');
  });

  test('says when the hub is out of reach, keeps the figures, and catches up afterwards', async () => {
    await join('kept', snapshot(1));
    const page = await open('#/', { expectedErrors: /net::ERR_|status of 503/ });
    await expectText(region(page, 'CPU')).toContain('1 of 4');
    await hub.service.stop();
    await expectText(page.getByRole('alert')).toContain('The hub is out of reach');
    await expectText(row(page, 'kept')).toContain('25% 1 of 4');

    await hub.service.start();
    await hub.admin.pushSnapshot('kept', snapshot(2));
    await expectText(row(page, 'kept')).toContain('50% 2 of 4');
    expect(await page.getByRole('alert').count()).toBe(0);
  });
});
