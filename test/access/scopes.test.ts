import { expect, it } from 'vitest';
import type { Snapshot } from '#contracts/snapshot.js';
import type { WatchEvent } from '#contracts/cluster-query.js';
import { CAPABILITIES } from '#domain/snapshot/capabilities.js';
import { node, podOf } from '../builders/objects.js';
import { template } from '../scheduling/scene.js';
import { describeHub } from '../support/black-box.js';
import { newCaller, refusalOf } from '../support/callers.js';
import { ADMIN_TOKEN, startEmbeddedHub } from '../support/hub.js';

/** Every name that the scoped token may not learn has this in it. */
const SECRET = /hidden/;
const SCOPE = { role: 'scheduler' as const, team: 'shop', clusterSelector: 'env=prod', namespaces: ['shop'] };
const PROD = { labels: { env: 'prod' } };

function podIn(namespace: string, nodeName: string | undefined, cpu: string) {
  const made = podOf(`StatefulSet/of-${namespace}`, nodeName, { cpu }, { priority: 0 });
  return { ...made, metadata: { ...made.metadata, namespace } };
}

const CONTENTS: Snapshot = {
  capabilities: [...CAPABILITIES],
  nodes: { items: [node('n0', { cpu: '8' }, { labels: { zone: 'a' } })] },
  pods: {
    items: ['shop', 'hidden-ns'].flatMap((namespace) => [
      podIn(namespace, 'n0', '1'),
      podIn(namespace, undefined, '20'),
    ]),
  },
  priorityClasses: { items: [{ metadata: { name: 'high' }, value: 1000 }] },
  resourceQuotas: {
    items: [{ metadata: { name: 'q', namespace: 'hidden-quota' }, status: { hard: { cpu: '1' } } }],
  },
  limitRanges: { error: { reason: 'Forbidden', message: 'cannot list in hidden-ns' } },
  warnings: ['a pod in namespace hidden-ns was cut down'],
};

const workload = template('1', { priorityClassName: 'high' });
const placing = { workload, replicas: 1 };
/** What to send to each route, beside a plain request. */
const BODIES: Record<string, object[]> = {
  '/v1/fit': [{ workload, include: ['preemption', 'scaleUp', 'assignment'] }],
  '/v1/placements': [{}, { ...placing, reserve: {} }, { workload, replicas: 1000 }],
  '/v1/simulations': [{ lose: { each: 'zone' }, include: ['scaleUp'] }],
  '/v1/reservations': [1, 1000].map((replicas) => ({ cluster: 'mine', workload, replicas })),
  '/api/v1/getparams.execute': [{}, { workload, replicas: 1000 }].map((parameters) => ({
    applicationSetName: 'web',
    input: { parameters },
  })),
};
const QUERIES: Record<string, string[]> = {
  '/v1/usage': ['?by=label:app', '?by=priority', '?by=node-label:zone'],
};

describeHub(
  'a token with a scope',
  () => startEmbeddedHub(['--stale-after', '1h']),
  (box) => {
    const as = (token: string, method: string, path: string, body?: object) =>
      box.send(method, path, body, { authorization: `Bearer ${token}` });
    const reservations: Record<string, string> = {};

    it('learns no name outside it from any route of the OpenAPI document', async () => {
      await Promise.all([
        box.admin.putCluster('mine', PROD),
        box.admin.putCluster('hidden-cluster', { labels: { env: 'dev' } }),
      ]);
      await box.push('hidden-cluster', CONTENTS);
      await box.push('mine', CONTENTS);
      for (const [cluster, namespace] of [
        ['mine', 'hidden-ns'],
        ['hidden-cluster', 'shop'],
      ] as const)
        reservations[cluster] = (
          await box.admin.reserve({ cluster, namespace, workload: template('100m'), replicas: 1 })
        ).id;
      await box.push('mine', {
        ...CONTENTS,
        pods: { error: { reason: 'Forbidden', message: 'cannot list in hidden-ns' } },
      });
      const teamMate = await newCaller(box.hub, { role: 'scheduler', team: 'shop' });
      await teamMate.generate({
        applicationSetName: 'wide',
        input: { parameters: { workload: template('100m'), replicas: 4 } },
      });
      const { token } = await newCaller(box.hub, SCOPE);

      const { paths } = (await box.send('GET', '/openapi.json')).json as { paths: Record<string, object> };
      const requests = Object.entries(paths).flatMap(([route, methods]) =>
        Object.keys(methods).flatMap((lowerCase) => {
          const method = lowerCase.toUpperCase();
          const path = route
            .replace('{name}', 'mine')
            .replace('{node}', 'n0')
            .replace('{id}', reservations.mine!);
          if (method === 'GET')
            return ['', ...(QUERIES[route] ?? [])].map((query) => ({
              method,
              route,
              path: path + query,
              body: undefined as object | undefined,
            }));
          return (BODIES[route] ?? [{}]).map((body) => ({ method, route, path, body }));
        }),
      );
      const [leaks, revealing] = [[] as string[], new Set<string>()];
      for (const { method, route, path, body } of requests.filter(({ route }) => route !== '/v1/watch')) {
        const { status, text, headers } = await as(token, method, path, body);
        if (SECRET.test(text + [...headers].join()) || [400, 500].includes(status))
          leaks.push(`${method} ${path}: ${status} ${text}`);
        if (
          (method === 'GET' || /fit|simulations/.test(route)) &&
          SECRET.test((await as(ADMIN_TOKEN, method, path, body)).text)
        )
          revealing.add(route);
      }
      expect(leaks).toEqual([]);
      // The same requests do show an admin such names.
      const expected = [
        '/metrics',
        '/v1/clusters',
        '/v1/usage',
        '/v1/fit',
        '/v1/simulations',
        '/v1/reservations',
        '/v1/application-sets',
      ];
      const ofCluster = ['', '/pending', '/events', '/nodes/{node}'].map(
        (rest) => `/v1/clusters/{name}${rest}`,
      );
      expect([...revealing]).toEqual(expect.arrayContaining([...expected, ...ofCluster]));
    });

    it('is told of a cluster outside it exactly what it is told of one that does not exist', async () => {
      const { token } = await newCaller(box.hub, SCOPE);
      const { paths } = (await box.send('GET', '/openapi.json')).json as {
        paths: Record<string, { get?: object }>;
      };
      const reads = Object.keys(paths).filter(
        (route) => route.startsWith('/v1/clusters/{name}') && paths[route]!.get,
      );
      const answersFor = async (name: string) => {
        const answers = await Promise.all([
          ...reads.map((route) => as(token, 'GET', route.replace('{name}', name).replace('{node}', 'n0'))),
          as(token, 'GET', `/v1/usage?clusters=${name}`),
          as(token, 'GET', `/v1/reservations?cluster=${name}`),
          as(token, 'POST', '/v1/fit', { workload, clusters: [name] }),
          as(token, 'POST', '/v1/simulations', { lose: { each: 'zone' }, clusters: [name] }),
          as(token, 'POST', '/v1/reservations', { cluster: name, ...placing }),
          as(token, 'POST', '/v1/placements', {
            policy: { placementType: 'PickFixed', clusterNames: [name] },
          }),
        ]);
        return answers.map(({ status, text }) => `${status} ${text.replaceAll(name, 'NAME')}`);
      };
      expect(await answersFor('hidden-cluster')).toEqual(await answersFor('hidden-nowhere'));
    });

    it('sums only what is in it, and still says what harm is done to others', async () => {
      const shop = await newCaller(box.hub, SCOPE);
      expect(await shop.getFleet()).toMatchObject({ clusterCount: 1, nodeCount: 1 });
      expect((await shop.getFleetHistory()).items.at(-1)).toMatchObject({ clusterCount: 1 });
      expect(await shop.getUsage({ by: 'priority' })).toMatchObject({
        items: [{ key: '0', resources: { cpu: { requested: '1000m', pending: '20000m' } } }],
        warnings: expect.arrayContaining([expect.stringContaining("the caller's namespaces")]),
      });
      const { clusters } = await shop.simulate({ lose: { each: 'zone' } });
      expect(clusters[0]!.scenarios![0]!.stranded).toMatchObject([
        { namespace: 'shop', pods: 1 },
        { namespace: '<other>', pods: 1, requests: { cpu: '1000m' }, reasons: [] },
      ]);
    });

    it('fits and reserves only in its namespaces, and by default in the first', async () => {
      const shop = await newCaller(box.hub, SCOPE);
      const elsewhere = { ...workload, metadata: { namespace: 'hidden-ns' } };
      const refusals = await Promise.all(
        [
          shop.fit({ workload, namespace: 'hidden-ns' }),
          shop.place({ workload: elsewhere }),
          shop.reserve({ cluster: 'mine', workload: elsewhere, replicas: 1 }),
          shop.generate({ applicationSetName: 'web', input: { parameters: { workload: elsewhere } } }),
        ].map(refusalOf),
      );
      expect(new Set(refusals)).toEqual(
        new Set(["403 the workload must be in one of the caller's namespaces: shop"]),
      );
      expect(await shop.reserve({ cluster: 'mine', workload: template('100m'), replicas: 1 })).toMatchObject({
        workload: { namespace: 'shop' },
        warnings: ['no namespace is given, so it is counted in shop'],
      });
      const inDefault = await newCaller(box.hub, { ...SCOPE, namespaces: ['shop', 'default'] });
      expect((await inDefault.fit({ workload })).warnings).toEqual([
        'no namespace is given, so it is counted in default',
      ]);
    });

    it('sees a cluster come and go in a watch as its labels move, and hears nothing of it while it is out', async () => {
      const shop = await newCaller(box.hub, SCOPE);
      /** Reads up to a new label on `mine`. */
      async function eventsDuring(since: string, changes: () => Promise<unknown> = async () => {}) {
        const response = await fetch(`${box.hub.url}/v1/watch?since=${since}`, {
          headers: { authorization: `Bearer ${shop.token}` },
        });
        await changes();
        const mark = `mark-${(await box.admin.listClusters()).revision}`;
        await box.admin.putCluster('mine', { labels: { env: 'prod', mark } });
        let text = '';
        for await (const chunk of response.body!.pipeThrough(new TextDecoderStream()))
          if ((text += chunk).includes(mark) && text.endsWith('\n\n')) break;
        expect(text).not.toMatch(SECRET);
        const events = [...text.matchAll(/^data: (.*)$/gm)].map(
          ([, data]) => JSON.parse(data!) as WatchEvent,
        );
        return events.filter(({ name }) => name !== 'mine').map(({ type, name }) => `${type} ${name}`);
      }
      const revision = async () => (await shop.listClusters()).revision;
      const move = (labels: Record<string, string>) => box.admin.putCluster('moving', { labels });
      const othersChange = async () => {
        await box.admin.putCluster('hidden-brief');
        await box.admin.deleteCluster('hidden-brief');
      };

      const live = await eventsDuring(await revision(), async () => {
        for (const labels of [
          { env: 'hidden' },
          { env: 'prod' },
          { env: 'hidden' },
          { env: 'hidden-2' },
          { env: 'prod' },
        ])
          await move(labels);
        await othersChange();
      });
      expect(live).toEqual(['UPDATED moving', 'REMOVED moving', 'UPDATED moving']);

      const whileIn = await revision();
      await move({ env: 'hidden' });
      const whileOut = await revision();
      await move({ env: 'hidden-2' });
      await othersChange();
      expect([await eventsDuring(whileIn), await eventsDuring(whileOut)]).toEqual([['REMOVED moving'], []]);

      // A new process cannot tell what left the scope before it started.
      await box.hub.service.stop('SIGTERM');
      await box.hub.service.start();
      expect((await as(shop.token, 'GET', `/v1/watch?since=${whileIn}`)).status).toBe(410);
      expect(await eventsDuring(await revision())).toEqual([]);
    });

    it.each([
      [{ clusterSelector: 'env in prod' }, 'clusterSelector'],
      [{ clusterSelector: ' ' }, 'clusterSelector: must not be empty'],
      [{ namespaces: [] }, 'namespaces: name a namespace at least'],
      [{ maxReserved: { cpu: '1' } }, 'maxReserved: needs a team too'],
      [{ team: 'a', maxReserved: { cpus: '1' } }, '"cpus" is not a resource'],
      [
        { role: 'admin' as const, namespaces: ['a'] },
        'namespaces: applies to the roles scheduler and reader',
      ],
    ])('is refused for %j', async (fields, cause) => {
      expect(await refusalOf(box.admin.createToken({ role: 'scheduler', ...fields }))).toMatch(
        new RegExp(`^400 .*${cause}`),
      );
    });
  },
);
