// For every route, how long the worst input within the limits keeps other callers waiting.
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { sizedCluster } from '../builders/objects.js';
import { startServerHub } from '../support/hub.js';
import { until } from '../support/service.js';
import { count, type Row } from './measuring.js';
import * as worst from './neighbours-inputs.js';
import { newKey } from '../access/issuer.js';
import { gzipped, Trials } from './neighbours-trials.js';

const { times } = worst;
const MEBIBYTE = 1024 * 1024;
const SELECTOR = `labelSelector=${worst.longSelector}`;

/** A limit or a size at the benchmark's scale. */
type Scaled = (full: number) => number;

/** `scale` is 1 for the full size. Each part has a hub of its own, so that its memory is its own. */
export async function benchNeighbours(scale: number): Promise<Row[]> {
  const rows: Row[] = [];
  let untried: string[] | undefined;
  for (const part of [largeCluster, oddSnapshots, nodeGroups, largeFleet]) {
    const hub = await startServerHub(['--stale-after', '1h']);
    const trials = new Trials(hub);
    try {
      await part(trials, (full) => Math.ceil(full * scale));
      rows.push(...trials.rows);
      untried = (await trials.untriedRoutes()).filter((route) => untried?.includes(route) ?? true);
    } finally {
      await trials.close();
      await hub.close();
    }
  }
  return [...rows, { work: 'Routes with no trial', figure: untried?.join(', ') || 'none', target: 'none' }];
}

/** Registers the cluster and pushes the snapshot. Resolves once the api process serves it. */
async function push(trials: Trials, name: string, snapshot: Buffer) {
  await trials.send(`PUT /v1/clusters/${name}`, {});
  await trials.send(`POST /v1/clusters/${name}/snapshots`, snapshot);
  const isServed = async () => (await trials.send(`GET /v1/clusters/${name}`)).includes('lastHeartbeatTime');
  await until(`${name} to be served`, isServed);
}

function inParallel(length: number, step: (index: number) => Promise<unknown>) {
  const limit = pLimit(8);
  return Promise.all(times(length, (index) => limit(step, index)));
}

async function largeCluster(trials: Trials, scaled: Scaled) {
  const [nodes, pods, reservations] = [scaled(5000), scaled(100_000), scaled(1000)];
  const json = JSON.stringify(worst.unlikePods(nodes, pods, scaled(120 * MEBIBYTE)));
  const snapshot = gzipped(json);
  await trials.measure(
    `A snapshot of ${count(json.length / MEBIBYTE)} MiB with ${count(nodes)} nodes and ${count(pods)} unlike pods, until served`,
    () => push(trials, 'large', snapshot),
  );
  const fit = (workload: object) => trials.send('POST /v1/fit', { workload });
  await trials.measure('There: fit with 16 anti-affinity terms of 5,000 values', () =>
    fit(worst.antiAffinityWorkload),
  );
  await trials.measure('There: fit with zone and host spread over every pod', () =>
    fit(worst.spreadWorkload),
  );
  await trials.measure('There: a fit that every pod has its own anti-affinity against', () =>
    fit(worst.avoidedWorkload),
  );
  await trials.measure('There: every node, through a selector of 1,000 clauses', () =>
    trials.send(`GET /v1/clusters/large/nodes?${SELECTOR}`),
  );
  await trials.measure('There: a node group for each host name', () =>
    trials.send('GET /v1/clusters/large/node-groups?groupBy=kubernetes.io/hostname'),
  );
  await trials.measure('There: usage, pending pods, node pools and one node', async () => {
    const { items } = await trials.hub.admin.listNodes('large', { limit: 1 });
    await trials.send('GET /v1/usage');
    for (const path of ['pending', 'node-pools', `nodes/${items[0]!.name}`])
      await trials.send(`GET /v1/clusters/large/${path}`);
    await trials.send('POST /v1/simulations', {
      lose: { nodeSelector: `kubernetes.io/hostname=${items[0]!.name}` },
    });
  });

  const reserve = async (workload: object, replicas: number) => {
    const answer = await trials.send('POST /v1/reservations', {
      cluster: 'large',
      workload,
      replicas,
      ttlSeconds: 3600,
    });
    return (JSON.parse(answer) as { id: string }).id;
  };
  await trials.measure(`There: ${count(reservations - 1)} reservations of different shapes`, () =>
    inParallel(reservations - 1, (index) => reserve(worst.plainWorkload(100 + index), 10)),
  );
  await trials.measure('Beside them: listing them, and a fit', async () => {
    await trials.send('GET /v1/reservations');
    await fit(worst.plainWorkload());
  });
  await trials.measure('Beside them: one with the 16 terms is made, read, renewed and released', async () => {
    const path = `/v1/reservations/${await reserve(worst.antiAffinityWorkload, 1)}`;
    await trials.send(`GET ${path}`);
    await trials.send(`POST ${path}/renew`, {});
    await fit(worst.plainWorkload());
    await trials.send(`DELETE ${path}`);
  });
  await trials.measure('Rebinding and deleting that cluster', async () => {
    await trials.send('POST /v1/clusters/large/rebind');
    await trials.send('DELETE /v1/clusters/large');
  });
}

async function oddSnapshots(trials: Trials, scaled: Scaled) {
  const snapshots = {
    resources: gzipped(worst.distinctResources(scaled(400), 1024)),
    tiny: gzipped(worst.tinyPods(scaled(1_000_000))),
    inline: gzipped(worst.tinyPods(2700)),
    nodes: gzipped(sizedCluster(scaled(50_000))),
    apis: gzipped(worst.manyApis(scaled(100_000))),
    bomb: Buffer.concat(times(16, () => gzipped(' '.repeat(16 * MEBIBYTE)))),
  };
  await trials.measure('The costliest snapshot that is parsed without a thread', () =>
    push(trials, 'inline', snapshots.inline),
  );
  await trials.measure('8 gzip bombs at once', () =>
    inParallel(8, () => trials.send('POST /v1/clusters/inline/snapshots', snapshots.bomb, 413)),
  );
  await trials.measure(`A snapshot of ${count(scaled(1_000_000))} empty pods`, () =>
    push(trials, 'tiny', snapshots.tiny),
  );
  await trials.measure(
    `${count(scaled(400))} nodes with 1,024 different resources each, pushed and listed`,
    async () => {
      await push(trials, 'resources', snapshots.resources);
      await trials.send('GET /v1/clusters/resources/nodes');
      await trials.send('GET /v1/clusters/resources/node-groups?groupBy=zone');
    },
  );
  await trials.measure(`${count(scaled(50_000))} nodes, pushed`, () =>
    push(trials, 'nodes', snapshots.nodes),
  );
  await trials.measure('The same, listed through a selector of 1,000 clauses', () =>
    trials.send(`GET /v1/clusters/nodes/nodes?${SELECTOR}`),
  );
  await trials.measure(`${count(scaled(100_000))} API groups, pushed`, () =>
    push(trials, 'apis', snapshots.apis),
  );
  await trials.measure('The same, listed', () => trials.send('GET /v1/clusters/apis/api-enablements'));
  await trials.measure('The same, selected on', () => trials.send('GET /v1/clusters?apiKinds=v1/Pod'));

  await trials.send('PUT /v1/clusters/past', {});
  const { postgres } = trials.hub;
  const minutes = "FROM clusters, generate_series(1, $2::int) AS age WHERE name = 'past'";
  const time = "date_trunc('minute', now()) - age * interval '1 minute'";
  await postgres.query(`INSERT INTO history_samples SELECT id, ${time}, $1, false, false ${minutes}`, [
    JSON.stringify(worst.longHistoryFigures),
    scaled(1122),
  ]);
  await postgres.query(
    `INSERT INTO history_events (cluster_id, time, event) SELECT id, ${time}, $1 ${minutes}`,
    [
      JSON.stringify({ type: 'Ready', status: 'False', reason: 'r'.repeat(128), message: 'm'.repeat(1024) }),
      1000,
    ],
  );
  await trials.measure('A month of history with 256 long resource names, and 1,000 events', async () => {
    await trials.send('GET /v1/clusters/past/history');
    await trials.send('GET /v1/clusters/past/events');
  });
}

async function nodeGroups(trials: Trials, scaled: Scaled) {
  const racks = gzipped(worst.racks(scaled(5000), scaled(3000)));
  for (const name of ['listed', 'fitted', 'placed']) await push(trials, name, racks);
  await push(trials, 'slow', gzipped(worst.slowPatterns()));
  const workload = worst.plainWorkload();
  await trials.measure(
    `Listing ${count(scaled(3000))} HyperNodes with a pattern each, on ${count(scaled(5000))} nodes`,
    () => trials.send('GET /v1/clusters/listed/node-groups'),
  );
  await trials.measure('The first fit in a group that holds them all', () =>
    trials.send('POST /v1/fit', { workload, clusters: ['fitted'], nodeGroup: 'all' }),
  );
  await trials.measure('The first placement in it', () =>
    trials.send('POST /v1/placements', { workload, nodeGroup: 'all' }),
  );
  await trials.measure('Listing a HyperNode with 8 of the slowest patterns', () =>
    trials.send('GET /v1/clusters/slow/node-groups'),
  );
  await trials.measure('Defining, reading and deleting 10 node groups of 1 MiB', async () => {
    const paths = times(10, (index) => `/v1/node-groups/group-${index}`);
    for (const path of paths) await trials.send(`PUT ${path}`, worst.largestNodeGroup);
    await trials.send('GET /v1/node-groups');
    for (const path of paths) for (const method of ['GET', 'DELETE']) await trials.send(`${method} ${path}`);
  });
}

async function largeFleet(trials: Trials, scaled: Scaled) {
  const [clusters, largest] = [scaled(1000), scaled(200)];
  const small = gzipped(sizedCluster(10));
  const pushTo = (index: number) =>
    trials.send(
      `POST /v1/clusters/c${index}/snapshots`,
      index < largest ? gzipped(worst.longResources(index)) : small,
    );
  await trials.measure(
    `${count(clusters)} clusters join, ${largest} of them with the largest registration and 256 long resource names`,
    async () => {
      await inParallel(clusters, async (index) => {
        await trials.send(`PUT /v1/clusters/c${index}`, index < largest ? worst.largestRegistration : {});
        await pushTo(index);
      });
      await until(
        'the fleet',
        async () => (await trials.hub.admin.getFleet({ maxAge: '1h' })).clusterCount === clusters,
      );
    },
  );
  for (const [work, route] of Object.entries({
    'their list, selected and sorted': `GET /v1/clusters?${SELECTOR}&sortBy=kubernetes-fleet.io/node-count`,
    'their totals': `GET /v1/fleet?${SELECTOR}`,
    'their metrics': 'GET /metrics',
    'their registrations': 'GET /v1/registrations',
    'their history': 'GET /v1/fleet/history',
    'the audit trail': 'GET /v1/audit?limit=1000',
    'who is asking': 'GET /v1/whoami',
  })) {
    await trials.measure(`There: ${work}`, () => trials.send(route));
  }
  await trials.measure('There: placement with 3,200 preferred expressions', () =>
    trials.send('POST /v1/placements', { policy: worst.largestPolicy }),
  );
  await trials.measure('There: placement that rejects every cluster for 100 long reasons', () =>
    trials.send('POST /v1/placements', { policy: worst.wordiestPolicy }),
  );
  await trials.measure(
    "There: Argo CD's generator selects every cluster, twice; its choice is listed and forgotten",
    async () => {
      const poll = {
        applicationSetName: 'all',
        input: { parameters: { maxAge: '1h', workload: worst.plainWorkload() } },
      };
      for (let round = 0; round < 2; round++) await trials.send('POST /api/v1/getparams.execute', poll);
      await trials.send('GET /v1/application-sets');
      await trials.send('DELETE /v1/application-sets/all');
    },
  );
  const declared = await Promise.all(
    Array.from({ length: scaled(10_000) }, async (_, index) => {
      const jwks = { keys: [(await newKey('key')).jwk] };
      const agent = {
        serviceAccount: { issuer: 'https://kubernetes.default.svc', subject: 'agent', audience: 'hub', jwks },
      };
      return { name: `declared-${index}`, labels: { by: 'git' }, agent };
    }),
  );
  await trials.measure(`There: a dry run that declares ${count(declared.length)} more, each with a key`, () =>
    trials.send('POST /v1/apply', { clusters: declared, prune: 'by=git', dryRun: true }),
  );
  await trials.measure('There: placement that reserves in every cluster with room', () =>
    trials.send('POST /v1/placements', {
      workload: worst.plainWorkload(),
      replicas: 1,
      division: 'Duplicated',
      maxAge: '1h',
      reserve: {},
    }),
  );

  const { token } = await trials.hub.admin.createToken({ role: 'reader' });
  const opened: Awaited<ReturnType<Trials['open']>>[] = [];
  const closeAll = () => opened.splice(0).forEach(({ body }) => body.on('error', () => {}).destroy());
  await trials.measure('There: a fit with 4,096 merged requirements', () =>
    trials.send('POST /v1/fit', { workload: worst.wideAffinityWorkload }),
  );
  await trials.measure('There: 20 of them, 8 at a time, left unread', () =>
    inParallel(20, async () =>
      opened.push(await trials.open('POST /v1/fit', { workload: worst.wideAffinityWorkload }, token)),
    ),
  );
  closeAll();
  await trials.measure(
    `There: ${count(scaled(1000))} watches with maxAge and 1,000 clauses, through 200 changes`,
    async () => {
      await inParallel(scaled(1000), async (index) => {
        const watch = await trials.open(
          `GET /v1/watch?maxAge=${index + 1}s&${SELECTOR},absent`,
          undefined,
          token,
        );
        if (watch.statusCode !== 200) throw new Error(`a watch got ${watch.statusCode}`);
        opened.push(watch);
      });
      await inParallel(200, (index) =>
        trials.send(`PUT /v1/clusters/c${clusters - 1 - (index % (clusters - largest))}`, {
          labels: { round: `${index}` },
        }),
      );
      await sleep(2000);
    },
  );
  closeAll();
  await trials.measure(
    `Issuing ${count(clusters)} tokens, listing them and revoking one, and the probes`,
    async () => {
      const issue = () => trials.send('POST /v1/tokens', { role: 'reader', description: 'd'.repeat(256) });
      await inParallel(clusters - 1, issue);
      await trials.send('GET /v1/tokens');
      await trials.send(`DELETE /v1/tokens/${(JSON.parse(await issue()) as { id: string }).id}`);
      for (const probe of ['livez', 'readyz', 'openapi.json']) await trials.send(`GET /${probe}`);
    },
  );
}
