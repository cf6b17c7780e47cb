import { PGlite } from '@electric-sql/pglite';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { prepareSnapshot } from '#hub/ingest/arrival.js';
import { snapshotSchema } from '#contracts/snapshot.js';
import { ClusterReplica } from '#domain/replica/cluster-replica.js';
import { updateFromContents } from '#domain/replica/summary-update.js';
import { listLogs, replacedLogs } from '#domain/snapshot/delta-log.js';
import type { SummaryWork } from '#store/repositories/summaries.js';
import { receive } from '#domain/snapshot/inbox.js';
import { readMigrations } from '#store/migrate.js';
import { BLANK } from '#domain/registry/registration.js';
import { Store } from '#store/store.js';
import { sizedCluster } from '../builders/objects.js';
import { sqlOfPrismaSchema } from '../support/prisma-schema.js';
import { scratchFolder } from '../support/service.js';

const HOUR = 3_600_000;

it('has migrations that build exactly what schema.prisma describes', async () => {
  const database = await PGlite.create();
  async function catalog(scripts: string[]) {
    await database.exec('DROP SCHEMA public CASCADE; CREATE SCHEMA public');
    for (const script of scripts) await database.exec(script);
    const { rows } = await database.query<{ line: string }>(`
      SELECT concat_ws(' ', table_name, column_name, udt_name, datetime_precision, is_nullable, column_default) AS line
      FROM information_schema.columns WHERE table_schema = 'public'
      UNION SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'
      UNION SELECT conname || ' ' || pg_get_constraintdef(oid) FROM pg_constraint
      WHERE connamespace = 'public'::regnamespace AND contype <> 't'
      ORDER BY 1`);
    return rows.map(({ line }) => line);
  }
  const described = await catalog([await sqlOfPrismaSchema()]);
  expect(described.length).toBeGreaterThan(50);
  expect(await catalog((await readMigrations()).map(({ sql }) => sql))).toEqual(described);
  await database.close();
});

describe('the store', () => {
  const folder = scratchFolder('store');
  let store: Store;
  beforeAll(async () => {
    store = await Store.open({ dataDir: folder.path });
  });
  afterAll(async () => {
    await store.close();
    folder.remove();
  });

  async function samplesSince(clusterId: number, since: Date) {
    const samples = [];
    for await (const sample of store.history.samples(clusterId, since)) samples.push(sample);
    return samples;
  }

  async function writeOf(name: string, size: number, clusterUid?: string) {
    await store.registry.edit({ id: 'test' }, async (edit) => {
      if ((await edit.clusters([name])).length === 0)
        await edit.createClusters([{ name, ...BLANK }], new Date());
    });
    const { clusterId, inbox: before } = (await store.inboxes.read([name]))[0]!;
    const { arrival, deltas } = prepareSnapshot(snapshotSchema.parse(sizedCluster(size)));
    const verdict = receive(before ?? undefined, arrival, Date.now(), {
      readyAfterMs: 0,
      staleAfterMs: HOUR,
    });
    if (verdict.outcome !== 'accepted') throw new Error(verdict.outcome);
    const { inbox } = verdict;
    return {
      clusterId,
      clusterUid,
      inbox,
      deltas: [...deltas],
      replaced: before ? replacedLogs(before, inbox) : [],
    };
  }

  const read = async (name: string) => (await store.summaries.read([name], HOUR))[0]!;

  /** Gives the work as a worker has it once it has claimed the inbox. */
  async function push(name: string, size: number) {
    await store.inboxes.write([await writeOf(name, size)]);
    return (await store.summaries.claim(await read(name)))!;
  }

  async function finish(work: SummaryWork, now = Date.now()) {
    const replica = new ClusterReplica('worker');
    const catchUp = replica.catchUp(work.inbox);
    const deltas = await store.deltas.fetch(
      catchUp.ranges.map((range) => ({ clusterId: work.clusterId, range })),
    );
    (await catchUp.prepare((range) => deltas.lines(range)))();
    return (await store.summaries.write([{ work, update: updateFromContents(work, replica, now) }]))[0];
  }

  async function versionsKept(clusterId: number) {
    const sql = 'SELECT DISTINCT version::int FROM inbox_pieces WHERE cluster_id = $1 ORDER BY 1';
    return (await store.engine.pool.query<{ version: number }>(sql, [clusterId])).rows.map(
      ({ version }) => version,
    );
  }

  it('refuses the write of a worker that stalled while another went ahead', async () => {
    const stalled = await push('stall', 1);
    expect(await finish(await push('stall', 2))).toBe('written');
    expect(await finish(stalled)).toBe('outdated');
    expect((await read('stall')).summary?.nodeCounts?.all).toBe(2);
  });

  it('keeps the log that a worker has claimed and the latest, however many whole snapshots come between', async () => {
    const claimed = await push('tidy', 1);
    for (const size of [2, 3, 4]) await store.inboxes.write([await writeOf('tidy', size)]);
    expect(await versionsKept(claimed.clusterId)).toEqual([1, 4]);
    expect(await finish(claimed)).toBe('behind');
    await store.deltas.removeUnused(claimed.clusterId, 4, listLogs((await read('tidy')).inbox));
    expect(await versionsKept(claimed.clusterId)).toEqual([4]);
  });

  it('tells each cluster of a batch what became of its own write', async () => {
    await store.inboxes.write([await writeOf('waiting', 1, 'uid')]);
    const late = await writeOf('raced', 1);
    await store.inboxes.write([late]);
    const batch = [
      await writeOf('thief', 1, 'uid'),
      await writeOf('fresh', 1),
      late,
      await writeOf('waiting', 2),
    ];
    expect(await store.inboxes.write(batch)).toEqual(['uid-taken', 'first-in-line', 'outdated', 'in-line']);
  });

  it('thins history with age, keeping the latest figures, the peaks and any staleness of each period', async () => {
    const now = Date.UTC(2030, 0, 31);
    const { clusterId } = await push('aged', 1);
    await store.engine.pool.query(
      `INSERT INTO history_samples
       SELECT $1, $2::timestamptz - age * interval '1 minute', json_build_object('nodeCount', age), false, age = 6030,
         CASE WHEN age IN (6002, 6030, 6060) THEN jsonb_build_object('a', (age % 50)::text, age::text, '-9007199254740993') END
       FROM generate_series(1, 40 * 24 * 60) AS age`,
      [clusterId, new Date(now)],
    );
    await store.history.thin(now, 30 * 24 * HOUR);
    const samples = await samplesSince(clusterId, new Date(0));
    expect(samples).toHaveLength(28 * 24 + 45 * 6 + 3 * 60);
    expect(samples.filter(({ wasStale }) => wasStale)).toEqual([
      {
        time: new Date(now - 101 * HOUR),
        figures: { nodeCount: 6001 },
        stale: false,
        wasStale: true,
        peaks: { a: '30', 6002: '-9007199254740993', 6030: '-9007199254740993', 6060: '-9007199254740993' },
      },
    ]);
  });

  it('keeps the one sample of a cluster that has not changed within the retention', async () => {
    const work = await push('steady', 1);
    await finish(work, Date.now() - 100 * HOUR);
    await store.history.thin(Date.now(), HOUR);
    const since = new Date(Date.now() - HOUR);
    expect(await samplesSince(work.clusterId, since)).toMatchObject([{ figures: { nodeCount: 1 } }]);
    expect(await store.history.events(work.clusterId, new Date(0))).toEqual([]);
  });

  it('makes a reader start over once removals that it has not seen are forgotten', async () => {
    const read = async (cursor?: Parameters<Store['changes']['read']>[0]) =>
      (await store.changes.read(cursor, 'everything', () => [])).changes;
    await push('gone', 1);
    const { cursor } = await read();
    await store.registry.edit({ id: 'test' }, (edit) => edit.removeClusters(['gone']));
    expect(await read(cursor)).toMatchObject({
      isWhole: false,
      clusters: [{ key: 'gone', record: undefined }],
    });
    await store.changes.forgetRemovals(new Date(Date.now() + HOUR));
    await store.engine.maintain?.();
    const whole = await read(cursor);
    expect([whole.isWhole, whole.clusters.some(({ key }) => key === 'gone')]).toEqual([true, false]);
  });
});
