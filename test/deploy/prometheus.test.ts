import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { load } from 'js-yaml';
import { AgentMetrics } from '#agent/metrics.js';
import { run } from '../support/cli.js';
import { ADMIN_TOKEN, startEmbeddedHub, type TestHub } from '../support/hub.js';
import { device, deviceClass, GPU, slice } from '../builders/devices.js';
import { node, pod } from '../builders/objects.js';
import { lacks, program, REPOSITORY } from '../support/programs.js';
import { scratchFiles } from '../support/scratch-files.js';
import { freePort, until } from '../support/service.js';

const read = (file: string) => readFileSync(join(REPOSITORY, file), 'utf8');
const captured = (text: string, pattern: RegExp) =>
  [...new Set(Array.from(text.matchAll(pattern), (match) => match[1]!))].sort();
const save = scratchFiles();

const doc = read('docs/metrics.md');
const { groups } = load(read('deploy/prometheus/alerts.yaml')) as {
  groups: { rules: { alert: string; expr: string }[] }[];
};
const alerts = groups.flatMap(({ rules }) => rules);
const dashboard = JSON.parse(read('deploy/grafana/fleetgauge.json')) as {
  panels: { targets: { expr: string }[] }[];
  templating: { list: { query: string }[] };
};
const queries = dashboard.panels.flatMap(({ targets }) => targets.map(({ expr }) => expr));
const forJob = (query: string, job: string) =>
  query.replaceAll('$job', job).replaceAll('$cluster', '.+').replaceAll('$__rate_interval', '5m');

let hub: TestHub;
let served: string;

beforeAll(async () => {
  // The export's and the estimator's metrics exist only while they are on. No round of export is due before this suite ends.
  const kubeconfig = save({
    'current-context': 'a',
    contexts: [{ name: 'a', context: { cluster: 'a' } }],
    clusters: [{ name: 'a', cluster: { server: `http://127.0.0.1:${await freePort()}` } }],
  });
  const flags =
    '--stale-after 10m --cluster-profile-namespace a --cluster-profile-interval 1h --karmada-estimator-port 0';
  hub = await startEmbeddedHub([...flags.split(' '), '--cluster-profile-kubeconfig', kubeconfig]);
  await hub.admin.putCluster('unheard');
  await hub.admin.putCluster('prod', { labels: { env: 'prod' } });
  await hub.admin.pushSnapshot('prod', {
    nodes: { items: [node('n1', { 'nvidia.com/gpu': '2' }, { labels: { 'nvidia.com/gpu.replicas': '2' } })] },
    pods: { items: [pod('n1', { cpu: '1500m', memory: '1Gi', 'nvidia.com/gpu': '1' })] },
    deviceClasses: { items: [deviceClass(GPU)] },
    resourceSlices: { items: [slice('n1', [device('gpu-0')])] },
    resourceClaims: { items: [] },
  });
  await until('figures', async () => (await hub.admin.getCluster('prod')).resources.cpu);
  served = await (
    await fetch(`${hub.url}/metrics`, { headers: { authorization: `Bearer ${ADMIN_TOKEN}` } })
  ).text();
});
afterAll(() => hub.close());

test('the documented metrics and their labels are the served ones', () => {
  const documented = Array.from(doc.matchAll(/^\| `(fleetgauge_\w+)` +\|(.*?)\|/gm), ([, name, labels]) => [
    name,
    captured(labels!, /`(\w+)`/g),
  ]);
  const actual = captured(served, /^# TYPE (fleetgauge_\w+)/gm).map((name) => {
    const series = captured(served, new RegExp(`^${name}(?:_count)?(\\{.*)`, 'gm'));
    return [name, captured(series.join(), /[{,](\w+)="/g)];
  });
  expect(Object.fromEntries(documented)).toEqual(Object.fromEntries(actual));
});

test('the documented alerts are the shipped ones', () => {
  expect(captured(doc, /`(Fleetgauge\w+)`/g)).toEqual(alerts.map(({ alert }) => alert).sort());
});

test('alerts and the dashboard name only metrics that are served', () => {
  const ofAgent = new AgentMetrics().registry.getMetricsAsArray().map(({ name }) => name);
  const expressions = [
    ...queries,
    ...alerts.map(({ expr }) => expr),
    ...dashboard.templating.list.map(({ query }) => query),
  ];
  const named = captured(expressions.join(' '), /\b((?:fleetgauge|process|nodejs)_\w+)/g);
  const known = new Set([...captured(served, /^(\w+)/gm), ...ofAgent]);
  expect(named.length).toBeGreaterThan(20);
  expect(named.filter((name) => !known.has(name))).toEqual([]);
});

describe.skipIf(lacks('Prometheus rules', 'promtool'))('promtool', () => {
  async function passes(args: string[], input?: string) {
    const { code, stdout, stderr } = await run(program('promtool'), args, { cwd: REPOSITORY, input });
    expect(code, stdout + stderr).toBe(0);
  }

  test("finds no fault in the hub's own metrics", async () => {
    await passes(['check', 'metrics'], served.match(/^(# \w+ )?fleetgauge_.*\n/gm)!.join(''));
  });

  test('sees every alert fire when it should', async () => {
    const file = 'deploy/prometheus/alerts.test.yaml';
    expect(captured(read(file), /alertname: (\w+)$/gm)).toEqual(alerts.map(({ alert }) => alert).sort());
    await passes(['test', 'rules', file]);
  });

  test("parses the dashboard's queries", async () => {
    const rules = queries.map((query, index) => ({ record: `query${index}`, expr: forJob(query, 'hub') }));
    await passes(['check', 'rules', save({ groups: [{ name: 'dashboard', rules }] })]);
  });

  test('gets the same answer to each query about the fleet from one api process as from two', async () => {
    const scraped = (job: string, instance: string) =>
      Array.from(served.matchAll(/^(fleetgauge_cluster_\w+)\{(.*)\} (.*)/gm), ([, name, labels, values]) => ({
        series: `${name}{${labels},job="${job}",instance="${instance}"}`,
        values,
      }));
    const comparisons = queries
      .filter((query) => query.includes('fleetgauge_cluster_'))
      .map((query) => ({
        expr: `min((${forJob(query, 'one')}) == bool (${forJob(query, 'two')}))`,
        exp_samples: [{ labels: '{}', value: 1 }],
      }));
    const series = [...scraped('one', 'a'), ...scraped('two', 'a'), ...scraped('two', 'b')];
    await passes([
      'test',
      'rules',
      save({ tests: [{ interval: '1m', input_series: series, promql_expr_test: comparisons }] }),
    ]);
  });
});
