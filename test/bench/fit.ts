import { Client } from 'undici';
import { fit } from '#domain/fit/fit.js';
import { buildNodeColumns } from '#domain/cluster/node-columns.js';
import { NodeSet } from '#domain/cluster/node-set.js';
import { NodeTable } from '#domain/cluster/node-table.js';
import type { IdenticalPods } from '#domain/snapshot/identical-pods.js';
import { buildUsage } from '#domain/cluster/usage-columns.js';
import { Dice } from '../builders/dice.js';
import { observed, prepared, template } from '../builders/workloads.js';
import { ADMIN_TOKEN, startEmbeddedHub } from '../support/hub.js';
import { node } from '../builders/objects.js';
import { until } from '../support/service.js';
import { ms, percentile, type Row } from './measuring.js';

const [HOST, ZONE] = ['kubernetes.io/hostname', 'topology.kubernetes.io/zone'];

/** 5,000 nodes in three zones, and 150,000 pods of 500 applications. */
function largeCluster() {
  const dice = new Dice(1);
  const nodes = Array.from({ length: 5000 }, (_unused, index) =>
    node(
      `node-${String(index).padStart(4, '0')}`,
      { cpu: '32', memory: '128Gi' },
      { labels: { [ZONE]: dice.pick('a', 'b', 'c') } },
    ),
  );
  const pods = Array.from({ length: 500 }, (_unused, app): IdenticalPods => {
    const [first, requests] = [dice.between(0, 4999), { cpu: `${dice.between(100, 900)}m`, memory: '1Gi' }];
    return {
      metadata: { labels: { app: `app-${app}` } },
      spec: { containers: [{ resources: { requests } }] },
      counts: Array.from({ length: 300 }, (_each, index) => [
        nodes[(first + index * 13) % 5000]!.metadata.name,
        1,
      ]),
    };
  });
  return { nodes, pods };
}

/** No two rounds ask for the same amount, so that nothing could be answered from a cache. */
const asking = (round: number, spec: object = { nodeSelector: { [ZONE]: 'a' } }) =>
  template({ cpu: `${1000 + round}m`, memory: '2Gi' }, spec);

/** The median time of each task. They take turns, and the first third of the rounds warms them up. */
async function medians(rounds: number, ...tasks: ((round: number) => unknown)[]) {
  const times = tasks.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, task] of tasks.entries()) {
      const start = performance.now();
      await task(round);
      if (round >= rounds / 3) times[index]!.push(performance.now() - start);
    }
  }
  return times.map((each) => percentile(each, 0.5));
}

async function overHttp({ nodes, pods }: ReturnType<typeof largeCluster>): Promise<Row> {
  const hub = await startEmbeddedHub(['--stale-after', '1h']);
  const connection = new Client(hub.url);
  try {
    await hub.admin.putCluster('large');
    await hub.admin.pushSnapshot('large', { nodes: { items: nodes }, pods: { items: pods } });
    await until(
      'the figures',
      async () => (await hub.admin.fit({ workload: asking(0) })).clusters[0]?.replicas,
    );
    const headers = { authorization: `Bearer ${ADMIN_TOKEN}`, 'content-type': 'application/json' };
    const call = async (method: 'GET' | 'POST', path: string, body?: object) => {
      const response = await connection.request({ method, path, headers, body: JSON.stringify(body) });
      const text = await response.body.text();
      if (response.statusCode !== 200) throw new Error(text);
    };
    const [livez = 0, fitting = 0] = await medians(
      21_000,
      () => call('GET', '/livez'),
      (round) => call('POST', '/v1/fit', { workload: asking(round) }),
    );
    return {
      work: 'POST /v1/fit with a node selector, 5,000 nodes, uncached',
      figure: `${ms(fitting)} (${(fitting / livez).toFixed(1)} times /livez)`,
      baseline: `/livez: ${ms(livez)}`,
      target: 'at most 3 times /livez',
    };
  } finally {
    await connection.close();
    await hub.close();
  }
}

async function inProcess({ nodes, pods }: ReturnType<typeof largeCluster>): Promise<Row[]> {
  const columns = buildNodeColumns(nodes);
  const usage = buildUsage(columns.names, pods, 'per-container').columns;
  const fleet = Array.from({ length: 100 }, () => ({
    table: observed(new NodeTable(new NodeSet(columns), usage)),
    errors: {},
  }));
  const labelSelector = { matchLabels: { app: 'web' } };
  const topologySpreadConstraints = [ZONE, HOST].map((topologyKey) => ({
    topologyKey,
    maxSkew: 1,
    labelSelector,
  }));
  const held = Array.from({ length: 200 }, (_unused, index) => ({
    workload: prepared(asking(-index, {})),
    replicas: 5,
  }));

  const [whole = 0, spread = 0, first = 0, again = 0] = await medians(
    45,
    (round) => {
      const workload = prepared(asking(round));
      return fleet.map((contents) => fit(contents, workload));
    },
    (round) => fit(fleet[0]!, prepared(asking(round, { topologySpreadConstraints }))),
    (round) => fit(fleet[round]!, prepared(asking(round)), { held }),
    (round) => fit(fleet[round]!, prepared(asking(round + 1)), { held }),
  );
  return [
    {
      work: 'Fit with a node selector, 100 clusters of 5,000 nodes, without HTTP',
      figure: ms(whole),
      target: 'under 30 ms',
    },
    { work: 'Fit spread over zones and hosts, 5,000 nodes, without HTTP', figure: ms(spread) },
    {
      work: 'Fit beside 200 reservations of different shapes, 5,000 nodes, without HTTP',
      figure: `${ms(again)}; ${ms(first)} after the cluster changes`,
    },
  ];
}

export async function benchFit(): Promise<Row[]> {
  const cluster = largeCluster();
  return [await overHttp(cluster), ...(await inProcess(cluster))];
}
