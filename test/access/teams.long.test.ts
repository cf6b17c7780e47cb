import { expect, it } from 'vitest';
import { pod } from '../builders/objects.js';
import { clusterWith, fixed, snapshot, template } from '../scheduling/scene.js';
import { describeHub } from '../support/black-box.js';
import { newCaller, refusalOf } from '../support/callers.js';
import { fleetgauge } from '../support/cli.js';
import { ADMIN_TOKEN, startEmbeddedHub } from '../support/hub.js';

const workload = template();

describeHub(
  'teams and the audit trail',
  () => startEmbeddedHub(['--stale-after', '1h']),
  (box) => {
    const ofTeam = (team: string, cpu?: number) =>
      newCaller(box.hub, {
        role: 'scheduler',
        team,
        description: `${team} CI`,
        ...(cpu && { maxReserved: { cpu } }),
      });
    const cli = (args: string, token = ADMIN_TOKEN) =>
      fleetgauge(args, { env: { FLEETGAUGE_HUB: box.hub.url, FLEETGAUGE_TOKEN: token } });

    it('lets a team renew and release only its own, and a token without one do as before', async () => {
      const cluster = await clusterWith(box, [8]);
      const [shop, mate, blog, plain] = [
        await ofTeam('shop'),
        await ofTeam('shop'),
        await ofTeam('blog'),
        await newCaller(box.hub, { role: 'scheduler' }),
      ];
      const { id, ...made } = await shop.reserve({ cluster, workload, replicas: 2 });
      expect(made).toMatchObject({ team: 'shop', createdBy: shop.id, resources: { cpu: '2000m' } });
      const nobodys = (await plain.reserve({ cluster, workload, replicas: 1 })).id;
      expect(
        await Promise.all(
          [
            blog.renewReservation(id),
            blog.releaseReservation(id),
            blog.releaseReservation(nobodys),
            mate.renewReservation(id),
          ].map(refusalOf),
        ),
      ).toEqual([
        "403 the reservation is the team shop's",
        "403 the reservation is the team shop's",
        "403 the reservation is not your team's",
        'accepted',
      ]);
      expect((await cli(`describe reservation ${id}`)).stdout).toMatch(
        /Team: +shop\nCreated by: +shop CI .*Holds: +cpu=2000m/s,
      );
      expect(await refusalOf(plain.releaseReservation(id))).toBe('accepted');
    });

    it('caps what a team holds across tokens, clusters and placements, and frees what is bound or released', async () => {
      const [a, b] = [await clusterWith(box, [8]), await clusterWith(box, [8])];
      const [first, second] = [await ofTeam('capped', 5), await ofTeam('capped', 5)];
      const { id, podLabels } = await first.reserve({ cluster: a, workload, replicas: 3 });
      const spread = () =>
        refusalOf(second.place({ policy: fixed(a, b), workload, replicas: 4, reserve: {} }));
      expect(await spread()).toBe(
        '409 this would take the team capped past its maxReserved: cpu: it holds 3000m of 5, and this asks for 4000m',
      );
      await box.push(
        a,
        snapshot(
          [8],
          [1, 2].map(() =>
            pod('n0', { cpu: '1' }, { metadata: { namespace: 'default', labels: podLabels } }),
          ),
        ),
      );
      await expect.poll(async () => (await first.getReservation(id)).remaining).toBe(1);
      expect(await spread()).toBe('accepted');
      const oneMore = () => refusalOf(first.reserve({ cluster: b, workload, replicas: 1 }));
      expect(await oneMore()).toMatch(/^409/);
      await second.releaseReservation(id);
      expect(await oneMore()).toBe('accepted');
    });

    it("counts a RuntimeClass's overhead towards the cap", async () => {
      const cluster = await box.register();
      const sandbox = { metadata: { name: 'sandbox' }, overhead: { podFixed: { cpu: '2' } } };
      await box.push(cluster, { ...snapshot([32]), runtimeClasses: { items: [sandbox] } });
      const team = await ofTeam('sandboxed', 5);
      const reserve = () =>
        team.reserve({ cluster, workload: template('10m', { runtimeClassName: 'sandbox' }), replicas: 2 });
      expect((await reserve()).resources.cpu).toBe('4020m');
      expect(await refusalOf(reserve())).toMatch(/^409 .*maxReserved/);
    });

    it("lets no pod of another namespace drain a team's reservation", async () => {
      const cluster = await clusterWith(box, [8]);
      const { id, podLabels } = await (
        await ofTeam('pay')
      ).reserve({ cluster, workload, namespace: 'pay', replicas: 3 });
      const labelled = (namespace: string) =>
        pod('n0', { cpu: '1' }, { metadata: { namespace, labels: podLabels } });
      await box.push(cluster, snapshot([8], ['pay', 'other', 'other'].map(labelled)));
      await expect.poll(async () => (await box.admin.getReservation(id)).remaining).toBe(2);
    });

    it('records each change with who made it, and neither refusals, repeats nor secrets', async () => {
      const admin = await newCaller(box.hub, { role: 'admin', description: 'platform' });
      const tokenSha256 = 'ab'.repeat(32);
      const pool = { name: 'gpu', nodeSelector: { pool: 'gpu' }, maxNodes: 3 };
      await admin.putCluster('audited', {
        labels: { env: 'dev' },
        nodePools: [pool],
        agent: { tokenSha256 },
      });
      for (let round = 0; round < 2; round++)
        await admin.putCluster('audited', { labels: { env: 'prod' }, nodePools: [{ ...pool, maxNodes: 5 }] });
      await box.push('audited', snapshot([4]));
      await admin.rebindCluster('audited');
      await admin.putNodeGroup('rack', { tier: 1, members: [] });
      await admin.deleteNodeGroup('rack');
      const issued = await admin.createToken({ role: 'reader' });
      await admin.revokeToken(issued.id);
      const { id } = await admin.reserve({ cluster: 'audited', workload, replicas: 2 });
      await refusalOf(admin.reserve({ cluster: 'audited', workload, replicas: 99 }));
      await admin.renewReservation(id);
      await admin.releaseReservation(id);
      await admin.deleteCluster('audited');

      const { items } = await box.admin.listAudit({ actor: admin.id });
      const resources = { cpu: '2000m' };
      expect(items.toReversed()).toMatchObject([
        {
          action: 'cluster.create',
          target: 'cluster/audited',
          actor: admin.id,
          actorDescription: 'platform',
        },
        { action: 'node-pool.create', target: 'node-pool/audited/gpu' },
        {
          action: 'cluster.update',
          details: { changes: [{ field: 'labels.env', before: 'dev', after: 'prod' }] },
        },
        { action: 'node-pool.update', details: { changes: [{ field: 'maxNodes', before: 3, after: 5 }] } },
        { action: 'cluster.rebind' },
        { action: 'node-group.create', target: 'node-group/rack' },
        { action: 'node-group.delete' },
        { action: 'token.create', target: `token/${issued.id}`, details: { role: 'reader' } },
        { action: 'token.revoke' },
        {
          action: 'reservation.create',
          target: `reservation/${id}`,
          cluster: 'audited',
          details: { resources },
        },
        { action: 'reservation.renew', details: { resources } },
        { action: 'reservation.release', details: { resources } },
        { action: 'cluster.delete' },
      ]);
      await expect
        .poll(() => box.hub.service.output)
        .toMatch(/"actorDescription":"platform","action":"cluster.delete".*"msg":"audit"/);
      const written = JSON.stringify(items) + box.hub.service.output;
      for (const secret of [issued.token, admin.token, tokenSha256]) expect(written).not.toContain(secret);
    });

    it('filters and pages the trail', async () => {
      const all = (await box.admin.listAudit({ cluster: 'audited', action: 'reservation' })).items;
      const first = await box.admin.listAudit({ cluster: 'audited', action: 'reservation', limit: 2 });
      const rest = await box.admin.listAudit({
        cluster: 'audited',
        action: 'reservation',
        continue: first.continue,
      });
      expect([first.items.length, [...first.items, ...rest.items], rest.continue]).toEqual([
        2,
        all,
        undefined,
      ]);
      expect((await box.admin.listAudit({ since: new Date(Date.now() + 1000).toISOString() })).items).toEqual(
        [],
      );
      expect(await refusalOf(box.admin.listAudit({ action: 'tokens' }))).toMatch(
        /^400 action: expected a kind/,
      );
      const { stdout, stderr } = await cli('get audit --team shop --limit 2');
      expect(stdout).toMatch(/shop CI +shop +reservation.renew +reservation\/\S+ +cpu=2000m/);
      // Another caller released it, and the team must find that.
      expect(stdout).toMatch(/shop +reservation.release/);
      expect(stderr).toContain('--limit 0');
    });

    it('shows a scope and when each token was last used, also after a restart', async () => {
      const scope =
        '--team web --cluster-selector env=prod --cluster-selector eu --namespaces a,b --max-reserved cpu=2,memory=1Gi';
      const token = (await cli(`token create --role scheduler --description used ${scope}`)).stdout.trim();
      const lastUse = async () =>
        (await box.admin.listTokens()).items.find(({ description }) => description === 'used')!.lastUsedAt;
      expect(await lastUse()).toBeUndefined();
      expect((await cli('whoami', token)).stdout).toMatch(
        /Team: +web\nLimits: +clusters env=prod,eu\s+namespaces a,b\s+reserves up to cpu=2,memory=1Gi/,
      );
      await box.hub.service.stop('SIGTERM');
      await box.hub.service.start();
      expect(Date.now() - Date.parse((await lastUse())!)).toBeLessThan(120_000);
    });
  },
);

describeHub(
  'a short --audit-retention',
  () => startEmbeddedHub(['--audit-retention', '2s']),
  (box) => {
    it('removes old entries', async () => {
      await box.register();
      expect((await box.admin.listAudit()).items).toHaveLength(1);
      await expect.poll(async () => (await box.admin.listAudit()).items).toEqual([]);
    });
  },
);
