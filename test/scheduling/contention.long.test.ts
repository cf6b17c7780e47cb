import { expect, it } from 'vitest';
import { Store } from '#store/store.js';
import { pod } from '../builders/objects.js';
import { lockTable } from '../hub/table-lock.js';
import { describeHub } from '../support/black-box.js';
import { newCaller } from '../support/callers.js';
import { startServerHub } from '../support/hub.js';
import { lacks } from '../support/programs.js';
import { clusterWith, fitIn, fixed, snapshot, statusOf, template, training } from './scene.js';

const TITLE = 'reservations on Postgres and Redis, with two API processes';
const workload = template();
const times = <T>(length: number, make: (index: number) => Promise<T>) =>
  Promise.all(Array.from({ length }, (_unused, index) => make(index)));
const count = (statuses: number[], status: number) => statuses.filter((each) => each === status).length;

describeHub(
  TITLE,
  !lacks(TITLE, 'initdb', 'redis-server') && (() => startServerHub(['--stale-after', '1h'], { apiCount: 2 })),
  (box) => {
    const api = (index: number) => box.hub.apis[index % 2]!.admin;
    const stored = async (cluster: string) => {
      const sql = `SELECT coalesce(sum(replicas), 0)::int AS replicas FROM reservations r
        JOIN clusters c ON c.id = r.cluster_id WHERE c.name = $1`;
      return (await box.hub.postgres.query<{ replicas: number }>(sql, [cluster]))[0]!.replicas;
    };

    it('grants exactly 50 of 200 at once for 50 places', async () => {
      const cluster = await clusterWith(box, [10, 10, 10, 10, 10]);
      const statuses = await times(200, (index) =>
        statusOf(api(index).reserve({ cluster, workload, replicas: 1 })),
      );
      expect([count(statuses, 201), count(statuses, 409), await stored(cluster)]).toEqual([50, 150, 50]);
      expect(await times(2, (index) => fitIn(api(index), cluster))).toEqual([0, 0]);
    });

    it("never lets 200 at once, in several clusters, pass a team's cap", async () => {
      const clusters = await times(5, () => clusterWith(box, [100]));
      const request = { role: 'scheduler' as const, team: 'capped', maxReserved: { cpu: '37' } };
      const callers = await times(2, (index) => newCaller(box.hub.apis[index]!, request));
      const statuses = await times(200, (index) =>
        statusOf(callers[index % 2]!.reserve({ cluster: clusters[index % 5]!, workload, replicas: 1 })),
      );
      const held = (await Promise.all(clusters.map(stored))).reduce((sum, each) => sum + each);
      const { items } = await box.admin.listAudit({ team: 'capped', action: 'reservation', limit: 1000 });
      expect([count(statuses, 201), count(statuses, 409), held, items.length]).toEqual([37, 163, 37, 37]);
    });

    it('makes no change whose audit entry cannot be written, and stores a scoped hash that no older hub matches', async () => {
      const cluster = await clusterWith(box, [4]);
      const { query } = box.hub.postgres;
      await query('ALTER TABLE audit_entries ADD CONSTRAINT broken CHECK (false) NOT VALID');
      const attempts = [
        api(0).reserve({ cluster, workload, replicas: 1 }),
        api(0).deleteCluster(cluster),
        api(0).createToken({ role: 'admin' }),
      ];
      const statuses = await Promise.all(attempts.map(statusOf));
      await query('ALTER TABLE audit_entries DROP CONSTRAINT broken');
      expect([
        statuses,
        await fitIn(api(0), cluster),
        await query("SELECT FROM tokens WHERE role = 'admin'"),
      ]).toEqual([[500, 500, 500], 4, []]);
      expect(
        await query("SELECT DISTINCT hash LIKE 'scoped:%' AS marked FROM tokens WHERE scope IS NOT NULL"),
      ).toEqual([{ marked: true }]);
    });

    it('gives competing placements all of their shares or none', async () => {
      const [a, b] = [await clusterWith(box, [10]), await clusterWith(box, [7])];
      const request = { workload, replicas: 2, division: 'Duplicated' as const, reserve: {} };
      const answers = await times(20, (index) =>
        api(index).place({ ...request, policy: index % 2 ? fixed(a, b) : fixed(b, a) }),
      );
      expect([answers.filter(({ reserved }) => reserved).length, await stored(a), await stored(b)]).toEqual([
        3, 6, 6,
      ]);
    });

    it('holds each of many gangs whole or not at all', async () => {
      // Room for 7 workers, and for many more launchers.
      const cluster = await clusterWith(box, [5, 5, 5, 5, 5, 5, 5]);
      const statuses = await times(20, (index) =>
        statusOf(api(index).reserve({ cluster, workload: training() })),
      );
      expect([count(statuses, 201), count(statuses, 409), await stored(cluster)]).toEqual([3, 17, 9]);
      expect(await times(2, (index) => fitIn(api(index), cluster, template('4')))).toEqual([1, 1]);
    });

    it('drains reservations with one selector alike on both processes', async () => {
      const cluster = await clusterWith(box, [8]);
      const selector = { matchLabels: workload.metadata.labels };
      await times(2, (index) => api(index).reserve({ cluster, workload, replicas: 2, selector }));
      await box.push(
        cluster,
        snapshot(
          [8],
          Array.from({ length: 3 }, () => pod('n0', { cpu: '1' }, { metadata: workload.metadata })),
        ),
      );
      const seenBy = async (index: number) => [
        (await api(index).listReservations({ cluster })).items.map(({ remaining }) => remaining),
        await fitIn(api(index), cluster),
      ];
      for (const index of [0, 1]) await expect.poll(() => seenBy(index)).toEqual([[0, 1], 4]);
    });

    it('lets a process of stored format 2 read a gang, and neither drain it nor grant room beside it', async () => {
      const cluster = await clusterWith(box, [9]);
      const { id } = await api(0).reserve({ cluster, workload: training() });
      const { query } = box.hub.postgres;
      await query('UPDATE reservations SET bound = 3 WHERE id = $1', [id]);
      expect(await query('SELECT workload, bound FROM reservations WHERE id = $1', [id])).toMatchObject([
        { workload: { spec: { containers: [{ resources: { requests: { cpu: '100m' } } }] } }, bound: 0 },
      ]);
      const grant = `INSERT INTO reservations (id, cluster_id, workload, replicas, ttl_seconds, created_at, expires_at)
        SELECT 'format-2', id, $2, 1, 60, now(), now() + interval '1 minute' FROM clusters WHERE name = $1`;
      await expect(query(grant, [cluster, workload])).rejects.toThrow('only an upgraded hub can count');
      await api(0).releaseReservation(id);
      await query(grant, [cluster, workload]);
      await expect.poll(() => fitIn(api(1), cluster)).toBe(8);

      const labels = { 'fleetgauge/reservation': 'format-2' };
      await box.push(cluster, snapshot([9], [pod('n0', { cpu: '1' }, { metadata: { labels } })]));
      expect([(await api(0).getReservation('format-2')).remaining, await fitIn(api(0), cluster)]).toEqual([
        0, 8,
      ]);
    });

    it('gives one reservation to one key that is sent to both processes at once', async () => {
      const cluster = await clusterWith(box, [4]);
      const answers = await times(10, (index) =>
        api(index).reserve({ cluster, workload, replicas: 4 }, { idempotencyKey: cluster }),
      );
      expect([new Set(answers.map(({ id }) => id)).size, await stored(cluster)]).toEqual([1, 4]);
    });

    it('lets either a renewal or a grant of the expired room win, never both, whatever the clocks say', async () => {
      const store = await Store.open({ databaseUrl: box.hub.postgres.url });
      try {
        const cluster = await clusterWith(box, [4]);
        const { id, expiresAt } = await api(0).reserve({ cluster, workload, replicas: 4, ttlSeconds: 60 });
        // As a process whose clock is an hour ahead sees it.
        const time = new Date(Date.parse(expiresAt) + 3_600_000);
        const asOf = async () => {
          const [row] = await box.hub.postgres.query<{ revision: string }>(
            'SELECT revision FROM revision_counter',
          );
          return { revision: Number(row!.revision), time };
        };
        const terms = {
          replicas: 4,
          bound: 0,
          copies: null,
          selector: null,
          progress: null,
          assumedNodes: null,
          atGrant: null,
          creator: null,
          team: null,
          ttlSeconds: 60,
          createdAt: time,
          expiresAt: time,
        };
        const rival = [{ id: 'rival', cluster, workload, nodeGroup: null, ...terms }];

        const beforeRenewal = await asOf();
        await api(1).renewReservation(id);
        expect(await store.reservations.grant(rival, beforeRenewal, { id: 'test' })).toBe(false);
        expect(await store.reservations.grant(rival, await asOf(), { id: 'test' })).toBe(true);
        expect(await statusOf(api(1).renewReservation(id))).toBe(404);
      } finally {
        await store.close();
      }
    });

    it('leaks nothing beyond its TTL when a process is killed in the middle', async () => {
      const cluster = await clusterWith(box, [50]);
      const { service } = box.hub.apis[1]!;
      const reserve = (ttlSeconds: number) =>
        statusOf(api(1).reserve({ cluster, workload, replicas: 1, ttlSeconds }));
      expect(await times(5, () => reserve(3))).toEqual(Array(5).fill(201));

      // Reads go on under this lock, so the process is stopped inside a grant's transaction.
      const lock = await lockTable(box.hub.postgres.url, 'reservations', 'SHARE');
      const interrupted = times(20, () => reserve(3600));
      await expect.poll(lock.waiters).toBeGreaterThan(0);
      await service.stop('SIGKILL');
      await lock.release();
      expect(await interrupted).toEqual(Array(20).fill(0));

      await expect.poll(() => fitIn(api(0), cluster)).toBe(50);
      await service.start();
      expect(await statusOf(api(1).reserve({ cluster, workload, replicas: 50 }))).toBe(201);
    });

    it("refuses at once past a caller's share of the line, and serves those in it and others", async () => {
      const cluster = await clusterWith(box, [0]);
      const request = { cluster, workload, replicas: 1 };
      const other = { authorization: `Bearer ${(await box.admin.createToken({ role: 'scheduler' })).token}` };
      // Nobody leaves the line while this is held, so exactly one finds it full.
      const lock = await lockTable(box.hub.postgres.url, 'revision_counter');
      const attempts = Array.from({ length: 501 }, () => box.send('POST', '/v1/reservations', request));
      const first = await Promise.race(attempts);
      attempts.push(box.send('POST', '/v1/reservations', request, other));
      await lock.release();
      expect([first.status, first.headers.get('retry-after')]).toEqual([429, '1']);
      expect(
        count(
          (await Promise.all(attempts)).map(({ status }) => status),
          409,
        ),
      ).toBe(501);
    });
  },
);
