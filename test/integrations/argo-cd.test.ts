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
