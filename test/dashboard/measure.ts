// Times the dashboard on 1,000 clusters, one of them with 5,000 nodes: npx tsx test/dashboard/measure.ts
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from 'playwright-core';
import { ADMIN_TOKEN, startEmbeddedHub } from '../support/hub.js';
import { node, pod } from '../builders/objects.js';
import { program } from '../support/programs.js';
import { until } from '../support/service.js';

const CLUSTERS = 1000;
const NODES = 5000;
const RUNS = 3;

function snapshot(nodeCount: number, seed: number) {
  const names = Array.from({ length: nodeCount }, (_, index) => `node-${index}`);
  const labels = (index: number) => ({ 'topology.kubernetes.io/zone': `zone-${index % 3}` });
  return {
    nodes: { items: names.map((name, index) => node(name, { cpu: '32' }, { labels: labels(index) })) },
    pods: { items: names.map((name, index) => pod(name, { cpu: `${(seed + index * 7) % 33}` })) },
  };
}

const hub = await startEmbeddedHub(['--stale-after', '1h']);
const browser = await chromium.launch({ executablePath: program('chromium') });
try {
  for (let index = 0; index < CLUSTERS; index++) {
    await hub.admin.putCluster(`c-${index}`);
    await hub.admin.pushSnapshot(`c-${index}`, snapshot(index === 0 ? NODES : 3, index));
  }
  await until('all summaries', async () => (await hub.admin.getFleet()).unobservedClusterCount === 0);

  const page = await browser.newPage({ viewport: { width: 1360, height: 900 } });
  const devtools = await page.context().newCDPSession(page);
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' });
  const metric = async (name: string) =>
    (await devtools.send('Performance.getMetrics')).metrics.find((each) => each.name === name)!.value;

  async function time(what: string, act: (run: number) => Promise<unknown>) {
    const results: string[] = [];
    for (let run = 0; run < RUNS; run++) {
      const [busy, start] = [await metric('TaskDuration'), performance.now()];
      await act(run);
      await page.evaluate('new Promise((done) => requestAnimationFrame(() => setTimeout(done)))');
      const wall = performance.now() - start;
      results.push(`${wall.toFixed(0)}/${(1000 * ((await metric('TaskDuration')) - busy)).toFixed(0)}`);
    }
    console.log(`${what.padEnd(36)} ${results.join('  ')}`);
  }

  const click = (selector: string) => page.locator(selector).first().dispatchEvent('click');
  await page.goto(`${hub.url}/#token=${ADMIN_TOKEN}`);
  await page.waitForSelector('.card');
  console.log('Milliseconds for each run: elapsed/CPU of the main thread');
  await time('list and show the fleet', async (run) => {
    // Another selector that matches every cluster starts the list and the watch anew.
    await page.goto(`${hub.url}/#/?labels=!run-${run}`);
    await page.waitForSelector('[aria-busy=false] .card');
  });
  await time('sum the history', () => hub.admin.getFleetHistory({ since: '24h' }));
  await time('sort by CPU', () => click('th.gauge button'));
  await time('follow 50 changes', async (run) => {
    for (let index = 1; index <= 50; index++) {
      await hub.admin.pushSnapshot(`c-${index}`, snapshot(3, index + run + 1));
      await sleep(50);
    }
  });
  await time('list and map the nodes', async (run) => {
    await page.goto(`${hub.url}/#/clusters/c-0?view=nodes&nodes=!run-${run}`);
    await page.waitForSelector('[aria-busy=false] .tile');
  });
  await time('map another resource', (run) => click(`[aria-label=Resource] :nth-child(${2 - (run % 2)})`));
  await time('point at a node', (run) => page.hover('.node-map', { position: { x: 50 * run + 5, y: 5 } }));
  console.log(`JavaScript heap: ${((await metric('JSHeapUsedSize')) / 2 ** 20).toFixed(0)} MiB`);
} finally {
  await Promise.all([browser.close(), hub.close()]);
}
