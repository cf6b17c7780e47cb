import { Client } from 'undici';
import { Scratch } from '#domain/fit/feasible-nodes.js';
import { fit } from '#domain/fit/fit.js';
import type { IdenticalPods } from '#domain/snapshot/identical-pods.js';
import { Dice } from '../builders/dice.js';
import { observed, observedList, prepared, template, viewOf } from '../builders/workloads.js';
import { ADMIN_TOKEN, startEmbeddedHub } from '../support/hub.js';
import { node } from '../builders/objects.js';
import { until } from '../support/service.js';
import { ms, percentile, type Row } from './measuring.js';

const [HOST, ZONE] = ['kubernetes.io/hostname', 'topology.kubernetes.io/zone'];

/** 5,000 nodes in three zones, and 150,000 pods of 500 applications at three priorities. */
export function largeCluster() {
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
      spec: { priority: (app % 3) * 100, containers: [{ resources: { requests } }] },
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
export async function medians(rounds: number, ...tasks: ((round: number) => unknown)[]) {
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
  const fleet = Array.from({ length: 100 }, () => ({
    state: observed(viewOf(nodes, pods, false).state),
    errors: {},
  }));
  const scratch = new Scratch();
  const fitAll = (manifest: object) => {
    const podSet = prepared(manifest);
    return fleet.map((contents) => fit(contents, podSet, { scratch }));
  };
  const spread = (requests: object, app: string, hostSkew = 1) => {
    const labelSelector = { matchLabels: { app } };
    const topologySpreadConstraints = [
      { topologyKey: ZONE, maxSkew: 1, labelSelector },
      { topologyKey: HOST, maxSkew: hostSkew, labelSelector },
    ];
    return template(requests, { topologySpreadConstraints }, { labels: { app } });
  };
  const cases: [work: string, target: string, manifest: (round: number) => object][] = [
    ['with a node selector', 'under 30 ms', asking],
    [
      'spread over zones and hosts',
      'under 300 ms',
      (round) => spread({ cpu: `${1000 + round}m`, memory: '2Gi' }, 'web'),
    ],
    [
      'spread, with 300 replicas running and a host skew of 3',
      'under 300 ms',
      (round) => spread({ cpu: `${1000 + round}m` }, 'app-7', 3),
    ],
    [
      'spread, of small pods with a host skew of 100',
      'under 300 ms',
      (round) => spread({ cpu: `${100 + round}m` }, 'app-7', 100),
    ],
  ];
  const times = await medians(
    30,
    ...cases.map(
      ([, , manifest]) =>
        (round: number) =>
          fitAll(manifest(round)),
    ),
  );
  return cases.map(([work, target], index) => ({
    work: `Fit ${work}, 100 clusters of 5,000 nodes and 150,000 pods, without HTTP`,
    figure: ms(times[index]!),
    target,
  }));
}

/** Two thirds of the pods can be evicted, and a pod comes or goes before each fit. */
async function preemption({ nodes, pods }: ReturnType<typeof largeCluster>): Promise<Row[]> {
  const { state } = viewOf(nodes, pods, false, ['podPriority']);
  const priorityClasses = observedList([{ metadata: { name: 'high' }, value: 200 }]);
  const contents = { state: observed(state), priorityClasses, errors: {} };
  const [scratch, changing] = [new Scratch(), state.pods.all()[0]!.pod];
  const labelSelector = { matchLabels: { app: 'web' } };
  const rows: Row[] = [];
  for (const [work, spec] of Object.entries({
    'with a node selector': { nodeSelector: { [ZONE]: 'a' } },
    'spread over zones': { topologySpreadConstraints: [{ topologyKey: ZONE, maxSkew: 1, labelSelector }] },
  })) {
    const fitting = (priorityClassName?: string, include?: ['preemption']) => (round: number) => {
      const podSet = prepared(asking(round, { ...spec, priorityClassName }));
      for (const count of [1, -1]) {
        state.assume(changing, round, count);
        fit(contents, podSet, { scratch, include });
      }
    };
    const times = await medians(300, fitting(), fitting('high'), fitting('high', ['preemption']));
    const [lowest = 0, plain = 0, full = 0] = times.map((time) => time / 2);
    rows.push({
      work: `Fit ${work}, with preemption and its victims, 5,000 nodes and 150,000 pods, without HTTP`,
      figure: `${ms(full)} (${(full / plain).toFixed(1)} times the plain fit)`,
      baseline: `the plain fit: ${ms(plain)}; at the lowest priority: ${ms(lowest)}`,
      target: 'at most 3 times the plain fit',
    });
  }
  return rows;
}

export async function benchFit(): Promise<Row[]> {
  const cluster = largeCluster();
  return [await overHttp(cluster), ...(await inProcess(cluster)), ...(await preemption(cluster))];
}
