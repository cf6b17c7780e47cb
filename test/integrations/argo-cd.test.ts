import { expect, it } from 'vitest';
import type { FleetgaugeClient } from '#client/client.js';
import type { GeneratorRequest } from '#contracts/application-set.js';
import { node, pod } from '../builders/objects.js';
import { clusterWith, fixed, snapshot, template, training } from '../scheduling/scene.js';
import { describeHub } from '../support/black-box.js';
import { newCaller, refusalOf } from '../support/callers.js';
import { fleetgauge } from '../support/cli.js';
import { startEmbeddedHub } from '../support/hub.js';

type Parameters = GeneratorRequest['input']['parameters'];

const workload = template();
const among = (set: string, numberOfClusters?: number) => ({
  ...(numberOfClusters && { placementType: 'PickN' as const, numberOfClusters }),
  affinity: {
    clusterAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: {
        clusterSelectorTerms: [{ labelSelector: { matchLabels: { set } } }],
      },
    },
  },
});

describeHub(
  "Argo CD's plugin generator",
  () => startEmbeddedHub(['--stale-after', '1h']),
  (box) => {
    async function poll(
      applicationSetName: string,
      parameters: Parameters,
      client: FleetgaugeClient = box.admin,
    ) {
      const { output } = await client.generate({ applicationSetName, input: { parameters } });
      return Object.fromEntries(
        output.parameters.map(({ cluster, replicas, copies }) => [cluster, copies ?? replicas ?? true]),
      );
    }
    const pair = async (set: string, cpus = [4, 4]) =>
      [
        await clusterWith(box, [cpus[0]!], { labels: { set } }),
        await clusterWith(box, [cpus[1]!], { labels: { set } }),
      ] as const;
    const fill = (cluster: string) => box.push(cluster, snapshot([4], [pod('n0', { cpu: '4' })]));

    it('gives each cluster with its labels and share, and moves nothing when the application has filled them', async () => {
      const [a, b] = await pair('fill');
      const parameters = { policy: among('fill'), workload, replicas: 8 };
      const { json } = await box.send('POST', '/api/v1/getparams.execute', {
        applicationSetName: 'fill',
        input: { parameters },
      });
      expect(json).toMatchObject({
        output: {
          parameters: [a, b].map((cluster) => ({
            cluster,
            labels: { set: 'fill' },
            replicas: 4,
            stale: false,
          })),
        },
      });
      await Promise.all([fill(a), fill(b)]);
      const c = await clusterWith(box, [64], { labels: { set: 'fill' } });
      expect(await poll('fill', parameters)).toEqual({ [a]: 4, [b]: 4 });
      expect(await poll('fill', { ...parameters, replicas: 10 })).toEqual({ [a]: 4, [b]: 4, [c]: 2 });
    });

    it('keeps a gang and an undivided workload where they are', async () => {
      const [a] = await pair('whole', [9, 4]);
      const both = () =>
        Promise.all([
          poll('gang', { policy: among('whole'), workload: training() }),
          poll('one', { policy: among('whole', 1), workload: template('8') }),
        ]);
      expect(await both()).toEqual([{ [a]: 1 }, { [a]: true }]);
      await box.push(a, snapshot([9], [pod('n0', { cpu: '9' })]));
      expect(await both()).toEqual([{ [a]: 1 }, { [a]: true }]);
    });

    it('answers an error with a message, never an empty or a short list', async () => {
      await pair('short');
      const messageFor = async (parameters: object) => {
        const { status, json } = await box.send('POST', '/api/v1/getparams.execute', {
          applicationSetName: 'short',
          input: { parameters },
        });
        return `${status} ${String(json.message)}`;
      };
      expect(await messageFor({ policy: among('none') })).toMatch(/^409 .*no cluster can be selected/);
      expect(await messageFor({ policy: among('short'), workload, replicas: 9 })).toMatch(
        /^409 .*short of replicas by 1/,
      );
      expect(await messageFor({ policy: among('short', 3) })).toMatch(/^409 .*short of clusters by 1/);
      expect(await messageFor({ current: {} })).toBe('400 input.parameters.current: the hub remembers this');
      expect(await messageFor({ replica: 3 })).toMatch(/^400 .*"replica"/);
      expect((await box.admin.listApplicationSets()).items.map(({ name }) => name)).not.toContain('short');
    });

    it('refuses to drop a cluster whose pool has scaled to zero, until the choice is forgotten', async () => {
      const [a, b] = await pair('pool');
      const pooled = { nodes: { items: [node('n0', {}, { labels: { pool: 'x' } })] }, pods: { items: [] } };
      await Promise.all([box.push(a, pooled), box.push(b, pooled)]);
      const parameters = {
        policy: among('pool', 1),
        workload: template('1', { nodeSelector: { pool: 'x' } }),
      };
      expect(await poll('pool', parameters)).toEqual({ [a]: true });
      await box.push(a, snapshot([4]));
      expect(await refusalOf(poll('pool', parameters))).toMatch(/^409 .*would drop .*no node matches/);
      await box.admin.forgetApplicationSet('pool');
      expect(await poll('pool', parameters)).toEqual({ [b]: true });
    });

    it('drops no cluster for an edit that does not exclude it, and one for an edit that asks for less', async () => {
      const serving = (...kinds: string[]) => ({
        ...snapshot([4]),
        apiEnablements: {
          items: [
            { groupVersion: 'v1', resources: kinds.map((kind) => ({ name: kind.toLowerCase(), kind })) },
          ],
        },
      });
      const [a, b] = await pair('edits');
      await Promise.all([a, b].map((cluster) => box.push(cluster, serving('Pod'))));
      const parameters = { policy: among('edits'), workload, replicas: 4, apiKinds: ['v1/Pod'] };
      await poll('edits', parameters);
      await box.push(b, serving('Secret'));
      expect(await refusalOf(poll('edits', { ...parameters, workload: template('900m') }))).toMatch(
        /^409 .*would drop/,
      );

      const two = { policy: among('edits', 2), workload, replicas: 8 };
      await poll('two', two);
      await Promise.all([fill(a), fill(b)]);
      await clusterWith(box, [64], { labels: { set: 'edits' } });
      expect(await refusalOf(poll('two', { ...two, replicas: 9 }))).toMatch(/^409 .*short of replicas by 1/);
      expect(await poll('two', { ...two, policy: among('edits', 1), replicas: 4 })).toEqual({ [a]: 4 });
    });

    it('keeps its clusters when a new one would make a better spread', async () => {
      const inRegion = (region: string) => clusterWith(box, [4], { labels: { set: 'spread', region } });
      const [a, b] = [await inRegion('eu'), await inRegion('eu')];
      const parameters = {
        policy: { ...among('spread', 2), topologySpreadConstraints: [{ topologyKey: 'region' }] },
      };
      await poll('spread', parameters);
      await inRegion('us');
      expect(await poll('spread', parameters)).toEqual({ [a]: true, [b]: true });
    });

    it('gives a replica to each of the clusters that were asked for, and says when new weights move nothing', async () => {
      const [a, b] = await pair('uneven', [100, 1]);
      expect(await poll('uneven', { policy: fixed(a, b), workload, replicas: 12 })).toEqual({
        [a]: 11,
        [b]: 1,
      });
      expect(await refusalOf(poll('uneven', { policy: fixed(a, b), workload, replicas: 1 }))).toMatch(
        /^409 .*short of clusters by 1/,
      );
      const weighted = (weight: number) =>
        box.admin.generate({
          applicationSetName: 'weights',
          input: { parameters: { workload, replicas: 2, weights: { [a]: weight, [b]: 1 } } },
        });
      await weighted(1);
      expect((await weighted(9)).warnings).toContainEqual(
        expect.stringContaining('The weights have been edited'),
      );
    });

    it('gives no item without the affinity of its node group', async () => {
      const [a, b] = await pair('racks');
      const members = [{ type: 'Node' as const, selector: { exactMatch: { name: 'n0' } } }];
      const racked = {
        ...snapshot([4]),
        hyperNodes: { items: [{ metadata: { name: 'rack' }, spec: { tier: 1, members } }] },
      };
      await Promise.all([a, b].map((cluster) => box.push(cluster, racked)));
      const parameters = { policy: among('racks'), workload, nodeGroup: 'rack' };
      expect(await poll('racks', parameters)).toEqual({ [a]: true, [b]: true });
      await box.push(b, { ...racked, hyperNodes: { items: [] } });
      expect(await refusalOf(poll('racks', parameters))).toMatch(/^409 .*node group rack/);
    });

    it('replaces a silent cluster only if tolerationSeconds is given', async () => {
      const [a, b] = await pair('silent');
      const [patient, impatient] = [
        { policy: among('silent', 1) },
        { policy: among('silent', 1), tolerationSeconds: 0 },
      ];
      await Promise.all([poll('patient', patient), poll('impatient', impatient)]);
      await box.admin.putCluster(a, { staleAfter: '100ms' });
      await box.waitFor(a, ({ conditions }) => conditions[0]!.status === 'Unknown');
      expect([await poll('patient', patient), await poll('impatient', impatient)]).toEqual([
        { [a]: true },
        { [b]: true },
      ]);
      const { items } = await box.admin.listApplicationSets();
      expect(items.find(({ name }) => name === 'patient')!.warnings).toEqual([
        `${a} is kept, although Ready is Unknown`,
      ]);
    });

    it("keeps teams' names apart, and a team's choices through a new token", async () => {
      const [a, b] = await pair('teams');
      const [shop, shopAgain, blog] = [
        await newCaller(box.hub, { role: 'scheduler', team: 'shop' }),
        await newCaller(box.hub, { role: 'scheduler', team: 'shop' }),
        await newCaller(box.hub, { role: 'scheduler', team: 'blog' }),
      ];
      const parameters = { policy: among('teams', 1), workload };
      expect(await poll('web', parameters, shop)).toEqual({ [a]: true });
      await fill(a);
      expect(
        await refusalOf(blog.forgetApplicationSet((await shop.listApplicationSets()).items[0]!.id)),
      ).toMatch(/^404/);
      expect(await poll('web', parameters, blog)).toEqual({ [b]: true });
      await blog.forgetApplicationSet('web');
      expect(await poll('web', parameters, shopAgain)).toEqual({ [a]: true });
      expect((await blog.listApplicationSets()).items).toEqual([]);

      const env = { FLEETGAUGE_HUB: box.hub.url, FLEETGAUGE_TOKEN: shop.token };
      expect((await fleetgauge('get application-sets', { env })).stdout).toMatch(
        new RegExp(`\nweb +shop +${a} `),
      );
      expect((await fleetgauge('delete application-set web', { env })).code).toBe(0);
      expect(await poll('web', parameters, shop)).toEqual({ [b]: true });
    });

    it('carries a choice over to the token that replaces one without a team', async () => {
      const [a, b] = await pair('rotated');
      const [old, next] = [
        await newCaller(box.hub, { role: 'scheduler' }),
        await newCaller(box.hub, { role: 'scheduler' }),
      ];
      const parameters = { policy: among('rotated', 1), workload };
      await poll('rotated', parameters, old);
      await fill(a);
      expect(await poll('rotated', parameters, next)).toEqual({ [a]: true });
      await next.forgetApplicationSet('rotated');
      expect(await poll('rotated', parameters, next)).toEqual({ [b]: true });
    });

    it('keeps the generators of one ApplicationSet apart by key, and agrees with itself when polled at once', async () => {
      const [a, b] = await pair('keys');
      const answers = await Promise.all(
        [a, b, a, b, a, b].map((key) => poll('keys', { key, policy: fixed(key) })),
      );
      expect(answers).toEqual([a, b, a, b, a, b].map((key) => ({ [key]: true })));
      expect((await box.admin.listAudit({ target: 'application-set/keys' })).items).toHaveLength(2);
    });
  },
);
