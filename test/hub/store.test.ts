import { PGlite } from '@electric-sql/pglite';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { prepareSnapshot } from '#hub/ingest/arrival.js';
import { snapshotSchema } from '#contracts/snapshot.js';
import { historyEntry } from '#domain/summary/history.js';
import { receive } from '#domain/snapshot/inbox.js';
import { summarise } from '#domain/summary/summarise.js';
import { nextSummary } from '#domain/summary/summary.js';
import { readMigrations } from '#store/migrate.js';
import { Store } from '#store/store.js';
import type { Work } from '#store/repositories/summaries.js';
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

  async function push(name: string, size: number) {
    await store.clusters.put(name, {}, new Date());
    const { clusterId, inbox } = (await store.inboxes.read(name))!;
    const { arrival, pieces } = prepareSnapshot(snapshotSchema.parse(sizedCluster(size)));
    const verdict = receive(inbox ?? undefined, arrival, Date.now(), { readyAfterMs: 0, staleAfterMs: HOUR });
    if (verdict.outcome === 'accepted')
      await store.inboxes.write({ clusterId, inbox: verdict.inbox, pieces: [...pieces] });
    return (await store.summaries.read(name, HOUR))!;
  }

  function finish(work: Work, now = Date.now()) {
    const { figures, parts } = summarise(work.backlog);
    const summary = nextSummary(work.summary, { inbox: work.backlog.inbox, silent: false, figures }, now);
    const history = historyEntry(work.summary, summary, now);
    return store.summaries.write(
      work,
      { times: {}, summary, parts, history, boundByReservation: new Map() },
      new Date(now),
    );
  }

  it('refuses the write of a worker that stalled while another went ahead', async () => {
    const stalled = await push('stall', 1);
    expect(await finish(await push('stall', 2))).toBe('revised');
    expect(await finish(stalled)).toBe('outdated');
    expect((await store.summaries.read('stall', HOUR))?.summary?.nodeCounts?.all).toBe(2);
  });

  it('keeps only the pieces and parts that are still in use', async () => {
    for (const size of [1, 2, 3]) await finish(await push('tidy', size));
    const { rows } = await store.engine.pool.query(`
      SELECT (SELECT count(*) FROM inbox_pieces WHERE cluster_id = id)::int AS pieces,
             (SELECT count(*) FROM summary_parts WHERE cluster_id = id)::int AS parts
      FROM clusters WHERE name = 'tidy'`);
    expect(rows).toEqual([{ pieces: 2, parts: 2 }]);
  });

  it('thins history with age, keeping the latest figures and any staleness of each period', async () => {
    const now = Date.UTC(2030, 0, 31);
    const { clusterId } = await push('aged', 1);
    await store.engine.pool.query(
      `INSERT INTO history_samples
       SELECT $1, $2::timestamptz - age * interval '1 minute', json_build_object('nodeCount', age), false, age = 6030
       FROM generate_series(1, 40 * 24 * 60) AS age`,
      [clusterId, new Date(now)],
    );
    await store.history.thin(now, 30 * 24 * HOUR);
    const samples = await samplesSince(clusterId, new Date(0));
    expect(samples).toHaveLength(28 * 24 + 45 * 6 + 3 * 60);
    expect(samples.filter(({ wasStale }) => wasStale)).toEqual([
      { time: new Date(now - 101 * HOUR), figures: { nodeCount: 6001 }, stale: false, wasStale: true },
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
    const read = (cursor?: Parameters<Store['changes']['read']>[0]) =>
      store.changes.read(cursor, 'everything', { has: () => true, add() {} });
    await push('gone', 1);
    const { cursor } = await read();
    await store.clusters.remove('gone');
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
