import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import type { Registration } from '#contracts/cluster.js';
import type { Node, Pod } from '#domain/kubernetes/objects.js';
import { CAPABILITIES } from '#domain/snapshot/capabilities.js';
import { node, podOf, times } from '../builders/objects.js';
import { ZONE } from '../builders/zoned-cluster.js';
import { fixed, statusOf, template, training } from '../scheduling/scene.js';
import { describeHub } from '../support/black-box.js';
import { startEmbeddedHub } from '../support/hub.js';

const member = (name: string) => node(name, {}, { labels: { pool: 'a', [ZONE]: name[0]! } });
const pool = (maxNodes: number, more = {}) => ({ name: 'a', nodeSelector: { pool: 'a' }, maxNodes, ...more });
const include: ['scaleUp'] = ['scaleUp'];

describeHub(
  'capacity',
  () => startEmbeddedHub(['--stale-after', '10m']),
  (box) => {
    const push = (name: string, nodes: Node[], pods: Pod[] = []) =>
      box.push(name, { capabilities: [...CAPABILITIES], nodes: { items: nodes }, pods: { items: pods } });
    async function clusterOf(nodes: Node[], pods: Pod[] = [], registration?: Registration) {
      return (await push(await box.register(registration), nodes, pods)).name;
    }
    /** 4 CPU now, and 8 more on two new nodes. */
    const growing = () => clusterOf([member('a1')], [], { nodePools: [pool(3)] });
    const roomIn = async (cluster: string, workload: object = template()) => {
      const { replicas, withScaleUp } = (await box.admin.fit({ workload, clusters: [cluster], include }))
        .clusters[0]!;
      return [replicas, withScaleUp?.replicas];
    };

    it('keeps declared pools through other edits, and lists them with what a new node has free', async () => {
      const cluster = await clusterOf([member('a1')], [podOf('DaemonSet/logs', 'a1', { cpu: '1' })], {
        nodePools: [pool(3)],
      });
      expect((await box.admin.editCluster(cluster, () => ({ labels: { env: 'prod' } }))).nodePools).toEqual([
        pool(3),
      ]);
      expect((await box.admin.listNodePools(cluster)).items).toMatchObject([
        {
          name: 'a',
          source: 'declared',
          nodes: 1,
          maxNewNodes: 2,
          shapes: [{ like: 'a1', available: { cpu: '3000m' } }],
        },
      ]);
      const { etag } = await box.admin.getClusterWithEtag(cluster);
      expect((await box.admin.putCluster(cluster, { nodePools: [] })).nodePools).toBeUndefined();
      expect(await statusOf(box.admin.putCluster(cluster, { nodePools: [pool(9)] }, { ifMatch: etag }))).toBe(
        412,
      );
    });

    it.each([
      [[pool(1)], 'node pool "a": it has 2 nodes, which is more than its maxNodes of 1'],
      [
        [pool(5), { name: 'b', nodeSelector: { [ZONE]: 'b' }, maxNodes: 5 }],
        'overlaps that of node pool "b", on node b1',
      ],
      [
        [pool(5), pool(5, { name: 'b', nodeSelector: { pool: 'a', spot: 'yes' } })],
        'on every new node of "b"',
      ],
      [[pool(5), pool(5, { nodeSelector: { pool: 'c' } })], 'given twice'],
      [[pool(5, { nodeSelector: {} })], 'at least one label'],
      [[pool(5, { template: { status: { allocatable: { memory: '1Gi' } } } })], 'at least its cpu'],
      [[pool(5, { max: 3 })], 'max'],
    ])('refuses the pools %j', async (nodePools, why) => {
      const cluster = await clusterOf([member('a1'), member('b1')]);
      const { status, json } = await box.send('PUT', `/v1/clusters/${cluster}`, { nodePools });
      expect([status, json.detail]).toEqual([400, expect.stringContaining(why)]);
    });

    it('places on real room first, and marks the shares that depend on new nodes', async () => {
      const [scaling, idle] = [await growing(), await clusterOf([node('x')])];
      const shares = async (replicas: number, extras?: ['scaleUp']) => {
        const { selected, shortfall } = await box.admin.place({
          policy: fixed(scaling, idle),
          workload: template(),
          replicas,
          include: extras,
        });
        const of = (name: string) => selected.find((each) => each.name === name);
        return [of(scaling)?.replicas, of(scaling)?.onNewNodes, of(idle)?.replicas, shortfall?.replicas];
      };
      expect(await shares(8, include)).toEqual([4, undefined, 4, undefined]);
      expect(await shares(11, include)).toEqual([7, 3, 4, undefined]);
      expect(await shares(20, include)).toEqual([12, 8, 4, 4]);
      expect(await shares(11)).toEqual([4, undefined, 4, 3]);
    });

    it('does not promise the room on new nodes twice, before or after they come', async () => {
      const cluster = await growing();
      const reserve = (replicas: number, cpu = '1') =>
        box.admin.reserve({ cluster, workload: template(cpu), replicas, include });
      expect(await statusOf(box.admin.reserve({ cluster, workload: template(), replicas: 9 }))).toBe(409);
      expect(await reserve(9)).toMatchObject({ replicas: 9, onNewNodes: 5 });
      expect([await roomIn(cluster), await roomIn(cluster, template('500m'))]).toEqual([
        [0, 3],
        [0, 6],
      ]);
      expect(
        await Promise.all([reserve(1, '2'), reserve(1, '2')].map(statusOf)).then((all) => all.sort()),
      ).toEqual([201, 409]);
      await push(cluster, ['a1', 'a2', 'a3'].map(member));
      expect(await roomIn(cluster)).toEqual([1, 1]);
    });

    it('leaves real room that a reservation on new nodes cannot use, and counts its pending pods once', async () => {
      const cluster = await growing();
      const { podLabels } = await box.admin.reserve({
        cluster,
        workload: template('3'),
        replicas: 2,
        include,
      });
      expect(await roomIn(cluster)).toEqual([1, 6]);
      const waiting = podOf('ReplicaSet/web', undefined, { cpu: '3' });
      Object.assign(waiting.metadata!.labels!, podLabels);
      await push(cluster, [member('a1')], times(2, waiting));
      expect(await roomIn(cluster)).toEqual([1, 6]);
    });

    it('holds the room that exists, where a spread can use it only beside new nodes', async () => {
      const fixedNodes = ['b', 'c'].map((zone) => node(zone, {}, { labels: { [ZONE]: zone } }));
      const cluster = await clusterOf([member('a1'), ...fixedNodes], [podOf('Job/old', 'a1', { cpu: '4' })], {
        nodePools: [pool(2)],
      });
      const topologySpreadConstraints = [
        {
          topologyKey: ZONE,
          maxSkew: 1,
          whenUnsatisfiable: 'DoNotSchedule',
          labelSelector: { matchLabels: { app: 'web' } },
        },
      ];
      await box.admin.reserve({
        cluster,
        workload: template('1', { topologySpreadConstraints }),
        replicas: 12,
        include,
      });
      expect(await roomIn(cluster, template('1', {}, { app: 'other' }))).toEqual([0, 0]);
    });

    const full = (...names: string[]) => names.map((name) => podOf('Job/old', name, { cpu: '4' }));
    const zonePools = (sizes: Record<string, number>) =>
      Object.entries(sizes).map(([name, maxNodes]) => ({ name, nodeSelector: { [ZONE]: name }, maxNodes }));
    const ofWeb = { topologyKey: ZONE, labelSelector: { matchLabels: { app: 'web' } } };

    const topologySpreadConstraints = [{ ...ofWeb, maxSkew: 1, whenUnsatisfiable: 'DoNotSchedule' }];
    const reserveSpread = (cluster: string) =>
      box.admin.reserve({
        cluster,
        workload: template('1', { topologySpreadConstraints }),
        replicas: 8,
        include,
      });

    it("holds the first new node of a spread until the other zone's has come", async () => {
      const cluster = await clusterOf(['a1', 'b1'].map(member), full('a1', 'b1'), { nodePools: [pool(4)] });
      await reserveSpread(cluster);
      await push(cluster, ['a1', 'a2', 'b1'].map(member), full('a1', 'b1'));
      expect(await roomIn(cluster, template('1', {}, { app: 'other' }))).toEqual([0, 0]);
    });

    it('holds it too while the other is starting, and lets other pools go on adding', async () => {
      const other = node('x', {}, { labels: { pool: 'other' } });
      const nodePools = [pool(4), { name: 'other', nodeSelector: { pool: 'other' }, maxNodes: 2 }];
      const busy = full('a1', 'b1', 'x');
      const cluster = await clusterOf([other, member('a1'), member('b1')], busy, { nodePools });
      await reserveSpread(cluster);
      const starting = node('b2', {}, { labels: member('b2').metadata.labels, ready: false });
      await push(cluster, [other, starting, ...['a1', 'a2', 'b1'].map(member)], busy);
      expect(await roomIn(cluster, template('1', {}, { app: 'other' }))).toEqual([0, 4]);
    });

    it('keeps a large new node for the large pod, although an older small one fits there', async () => {
      const large = (name: string) => node(name, { cpu: '6' }, { labels: { [ZONE]: 'b' } });
      const busy = full('a1', 'b1');
      const cluster = await clusterOf([member('a1'), large('b1')], busy, {
        nodePools: zonePools({ a: 2, b: 2 }),
      });
      for (const cpu of ['3', '6'])
        await box.admin.reserve({ cluster, workload: template(cpu), replicas: 1, include });
      await push(cluster, [member('a1'), large('b1'), large('b2')], busy);
      expect(await roomIn(cluster, template('3'))).toEqual([0, 0]);
    });

    it("does not take a nominated pod's node for a new one", async () => {
      const nominated = {
        ...podOf('Job/urgent', undefined, { cpu: '4' }, { priority: 100 }),
        status: { nominatedNodeName: 'a1' },
      };
      const cluster = await clusterOf([member('a1')], [nominated], { nodePools: [pool(3)] });
      await box.admin.reserve({ cluster, workload: template('4'), replicas: 2, include });
      expect(await roomIn(cluster, template('4'))).toEqual([0, 0]);
    });

    it("holds the workers' new node until their leader's has come", async () => {
      const region = (name: string) => node(name, {}, { labels: { [ZONE]: name[0]!, region: 'r' } });
      const cluster = await clusterOf(['a1', 'b1'].map(region), full('a1', 'b1'), {
        nodePools: zonePools({ a: 2, b: 2 }),
      });
      const affinity = {
        podAffinity: {
          requiredDuringSchedulingIgnoredDuringExecution: [{ ...ofWeb, topologyKey: 'region' }],
        },
      };
      const podSets = [
        { name: 'leader', count: 1, template: template('1', { nodeSelector: { [ZONE]: 'a' } }) },
        {
          name: 'worker',
          count: 2,
          template: template('2', { nodeSelector: { [ZONE]: 'b' }, affinity }, { app: 'worker' }),
        },
      ];
      await box.admin.reserve({ cluster, workload: { podSets }, include });
      await push(cluster, ['a1', 'b1', 'b2'].map(region), full('a1', 'b1'));
      expect(await roomIn(cluster, template('1', {}, { app: 'other' }))).toEqual([0, 3]);
    });

    it('does not give the one node that an earlier reservation can use to a later one', async () => {
      const cluster = await clusterOf(['a1', 'b1'].map(member), full('a1', 'b1'), {
        nodePools: zonePools({ a: 2, b: 4 }),
      });
      await box.admin.reserve({
        cluster,
        workload: template('1', { nodeSelector: { [ZONE]: 'a' } }),
        replicas: 4,
        include,
      });
      await box.admin.reserve({ cluster, workload: template('4'), replicas: 1, include });
      expect(await roomIn(cluster, template('4'))).toEqual([0, 2]);
    });

    it('holds a gang on new nodes within one zone', async () => {
      const nodePools = ['a', 'b'].map((zone) => ({
        name: zone,
        nodeSelector: { [ZONE]: zone },
        maxNodes: 3,
      }));
      const cluster = await clusterOf(
        ['a1', 'b1'].map(member),
        ['a1', 'b1'].map((name) => podOf('Job/old', name, { cpu: '4' })),
        { nodePools },
      );
      const workload = { podSets: [{ name: 'worker', count: 2, template: template('4') }] };
      const reserve = (copies: number, topologyKey = ZONE) =>
        statusOf(box.admin.reserve({ cluster, workload, topologyKey, copies, include }));
      expect([await reserve(2), await reserve(1)]).toEqual([409, 201]);
      const inZone = async (zone: string) =>
        (await roomIn(cluster, template('4', { nodeSelector: { [ZONE]: zone } })))[1];
      expect([await inZone('a'), await inZone('b')].sort()).toEqual([0, 2]);
      expect([await reserve(1), await reserve(1)]).toEqual([201, 409]);
    });

    it('picks the clusters with real room, and says why a pool was of no help', async () => {
      const labels = { set: 'pick' };
      const small = () =>
        clusterOf([member('a1')], [podOf('Job/old', 'a1', { cpu: '3' })], { labels, nodePools: [pool(30)] });
      const [, , idle] = [
        await small(),
        await small(),
        await clusterOf([node('x', { cpu: '40' })], [], { labels }),
      ];
      const clusterAffinity = {
        requiredDuringSchedulingIgnoredDuringExecution: {
          clusterSelectorTerms: [{ labelSelector: { matchLabels: labels } }],
        },
      };
      const policy = { placementType: 'PickN' as const, numberOfClusters: 2, affinity: { clusterAffinity } };
      const { selected } = await box.admin.place({ policy, workload: template(), replicas: 50, include });
      expect(
        selected.map(({ name, replicas, onNewNodes }) => [name === idle, replicas, onNewNodes]).sort(),
      ).toEqual([
        [false, 10, 9],
        [true, 40, undefined],
      ]);

      const shapeless = await clusterOf([], [], { nodePools: [pool(3)] });
      const { rejected } = await box.admin.place({
        policy: fixed(shapeless),
        workload: template(),
        replicas: 1,
        include,
      });
      expect(rejected.find(({ name }) => name === shapeless)!.reasons.join()).toContain(
        'shape of its nodes is not known',
      );
    });

    it('reserves a gang on new nodes through a placement', async () => {
      const cluster = await growing();
      const request = { policy: fixed(cluster), workload: training(), include, reserve: {} };
      expect((await box.admin.place(request)).selected).toMatchObject([
        { copies: 1, onNewNodes: 1, reservation: { remaining: 3 } },
      ]);
      expect((await box.admin.place(request)).reserved).toBe(false);
    });

    it('shows untainted and reserved in the cluster, the totals, selectors, the watch and the metrics', async () => {
      const tainted = node('t', {}, { taints: [{ key: 'gpu', effect: 'NoSchedule' }] });
      const soft = node('s', {}, { taints: [{ key: 'spot', effect: 'PreferNoSchedule' }] });
      const labels = { 'example.com/set': 'figures', 'example.com.set': 'other' };
      const cluster = await clusterOf([tainted, soft], [], { labels });
      const labelSelector = 'example.com/set=figures';
      const events = box.admin.watch({ labelSelector });
      await events.next();
      await box.admin.reserve({ cluster, workload: template(), replicas: 3, ttlSeconds: 2 });
      const cpu = { schedulable: '8000m', untainted: '4000m', reserved: '3000m' };
      expect((await events.next()).value).toMatchObject({ type: 'UPDATED', cluster: { resources: { cpu } } });
      await events.return();
      expect((await box.admin.getFleet({ labelSelector })).resources.cpu).toMatchObject(cpu);
      const propertySelector = 'resources.kubernetes-fleet.io/reserved-cpu>2';
      expect((await box.admin.listClusters({ labelSelector, propertySelector })).items).toHaveLength(1);
      const { text } = await box.send('GET', '/metrics');
      for (const series of [
        `resource_untainted{cluster="${cluster}",resource="cpu",unit="core"} 4`,
        `resource_reserved{cluster="${cluster}",resource="cpu",unit="core"} 3`,
        `labels{cluster="${cluster}",label_example_com_set="other",label_example_com_set_conflict2="figures"} 1`,
      ])
        expect(text).toContain(`\nfleetgauge_cluster_${series}\n`);
      expect((await box.admin.getHistory(cluster)).items.at(-1)!.resources.cpu!.untainted).toBe('4000m');
      await sleep(2000);
      expect((await box.admin.getCluster(cluster)).resources.cpu!.reserved).toBe('0m');
    });

    it("shows what is reserved in node groups, and in usage by a node's label", async () => {
      const cluster = await clusterOf([member('a1'), member('b1')]);
      const workload = template('1', { nodeSelector: { [ZONE]: 'b' } });
      await box.admin.reserve({ cluster, workload, replicas: 3 });
      const zones = [
        { resources: { cpu: { schedulable: '4000m', reserved: '0m' } } },
        { resources: { cpu: { schedulable: '4000m', reserved: '3000m' }, pods: { reserved: '3' } } },
      ];
      expect((await box.admin.countNodeGroups(cluster, { groupBy: ZONE })).items).toMatchObject(zones);
      const usage = await box.admin.getUsage({ by: `node-label:${ZONE}`, clusters: cluster });
      expect(usage).toMatchObject({ items: zones });
    });

    it('sums usage over the selected clusters, and says what is stale, unknown or missing', async () => {
      const registration = { labels: { set: 'usage' } };
      const pods = [
        podOf('Job/a', 'a1', { cpu: '1' }, { priority: 5 }),
        podOf('Job/a', undefined, { cpu: '2' }, { priority: 5 }),
      ];
      const current = await clusterOf([member('a1')], pods, registration);
      const [older, silent] = [await box.register(registration), await box.register(registration)];
      await box.push(older, { nodes: { items: [member('a1')] }, pods: { items: pods } });
      await box.push(older, {
        nodes: { items: [member('a1')] },
        pods: { error: { reason: 'Timeout', message: '' } },
      });
      const resources = { cpu: { requested: '1000m', pending: '2000m' } };
      const usage = await box.admin.getUsage({ by: 'priority', labelSelector: 'set=usage' });
      expect(usage).toMatchObject({
        items: [
          { key: '5', resources },
          { key: '<unknown>', resources, stale: { resources } },
        ],
        clusterCount: 3,
        staleClusterCount: 1,
        warnings: [
          expect.stringContaining(silent),
          expect.stringContaining('stale'),
          expect.stringContaining('priorities'),
        ],
      });
      expect((await box.admin.getUsage({ by: 'label:team', clusters: current })).warnings).toEqual([
        'No pod has the label "team".',
      ]);
      expect((await box.send('GET', '/v1/usage?by=team')).json.detail).toContain('"team" is not namespace');
      expect(await box.admin.listPending(older)).toMatchObject({
        stale: true,
        warnings: [expect.stringContaining('does not report')],
      });
    });

    it.each([
      [{ nodeSelector: 'zone=x' }, '"zone=x" matches no node'],
      [{ each: 'rack' }, 'has the label "rack"'],
      [{ nodeSelector: '' }, 'must not be empty'],
      [{ nodeSelector: 'a=b', each: 'a' }, 'either nodeSelector or each'],
      [{ each: 'kubernetes.io/hostname' }, 'has 501 values'],
    ])('refuses to lose %j', async (lose, why) => {
      const cluster = await clusterOf(Array.from({ length: 501 }, (_, index) => member(`a${index}`)));
      const { status, json } = await box.send('POST', '/v1/simulations', { clusters: [cluster], lose });
      expect([status, json.detail]).toEqual([400, expect.stringContaining(why)]);
    });
  },
);
