import type { StoredCluster, SummaryUpdate } from '#domain/replica/summary-update.js';
import { type Progress, type StoredReservation, total } from '#domain/reservations/reservation.js';
import { CLOCK_TOLERANCE_MS } from '#domain/snapshot/clock.js';
import type { Inbox } from '#domain/snapshot/inbox.js';
import { SUMMARY_FORMAT } from '#domain/summary/summary.js';
import type { Database } from '../database.js';
import { isDeadlock } from '../errors.js';
import { INTO_ITS_PERIOD } from './history.js';

export type OpenReservation = Pick<StoredReservation, 'id' | 'bound' | 'progress'> & { hasSelector: boolean };

/** What a worker reads for one cluster, all from one instant. */
export interface SummaryWork extends StoredCluster {
  name: string;
  clusterId: number;
  /** Counts the writes to the summary. */
  generation: number;
  /** The latest inbox version whose logs the inbox leaves for workers to delete. */
  claimedVersion: number;
  /** When an api process was last alive, by its own clock. */
  ingestSeenAt: Date;
  /** Those that pods can still change, oldest first. */
  reservations: OpenReservation[] | null;
}

export interface SummaryWrite {
  work: SummaryWork;
  update: SummaryUpdate;
  /** By reservation, where it has changed. */
  progress?: ReadonlyMap<string, Progress>;
}

/** `outdated`: another worker has written since the work was read. `behind`: written, but the inbox has moved on. */
export type SummaryOutcome = 'written' | 'behind' | 'outdated';

/**
 * Whether a cluster is silent; $1 is the default limit in milliseconds. Time counts up to when an api process was
 * last alive, and after an outage of the hub the agents get the limit's length to come back.
 */
const SILENT = `(
  w.seen_at - i.received_at > coalesce(c.stale_after_ms, $1) * interval '1 ms'
  AND w.seen_at - w.opened_at > least(c.stale_after_ms, $1) * interval '1 ms'
  OR o.silent AND abs(extract(epoch FROM w.seen_at - i.received_at)) * 1000 > coalesce(c.stale_after_ms, $1)
)`;

const CLUSTER_STATE = `
  clusters c JOIN inboxes i ON i.cluster_id = c.id JOIN observations o ON o.cluster_id = c.id
  CROSS JOIN (SELECT * FROM ingest_window LIMIT 1) w`;

const FIND_DUE = `
  SELECT c.name FROM ${CLUSTER_STATE}
  WHERE i.version > 0 AND (
    i.version > o.inbox_version + 1 OR i.version > o.inbox_version AND i.received_at < $2
    OR o.silent <> ${SILENT}
    OR o.format < ${SUMMARY_FORMAT} AND o.inbox_version > 0
    OR i.received_at > greatest(w.seen_at, $3) + interval '${CLOCK_TOLERANCE_MS} ms'
  )`;

const READ = `
  SELECT c.name, c.id AS "clusterId", coalesce(c.stale_after_ms, $1) AS "staleAfterMs", w.seen_at AS "ingestSeenAt",
    w.opened_at AS "ingestOpenedAt",
    i.cluster_uid AS "clusterUid", i.state AS inbox, i.damaged AS damage, i.claimed_version AS "claimedVersion",
    o.generation, o.inbox_version AS "summarisedVersion", o.format, o.logs, o.fingerprint, o.times,
    o.silent AS "wasSilent", ${SILENT} AS silent,
    (SELECT summary FROM summaries s WHERE s.cluster_id = c.id),
    (SELECT json_agg(
        json_build_object('id', id, 'bound', bound, 'progress', progress, 'hasSelector', selector IS NOT NULL)
        ORDER BY r.created_at, r.id)
      FROM reservations r
      WHERE r.cluster_id = c.id AND r.expires_at > w.seen_at AND (bound < replicas OR selector IS NOT NULL)) AS reservations
  FROM ${CLUSTER_STATE}
  WHERE c.name = ANY ($2) AND i.version > 0`;

const CLAIM = `
  UPDATE inboxes SET claimed_version = version WHERE cluster_id = $1
  RETURNING state AS inbox, cluster_uid AS "clusterUid"`;

/**
 * The test of `generation` keeps a worker that stalled from writing over a newer summary. Without a `summary` only the
 * observation moves, which makes no revision. JSON comes as text, since Postgres cannot take every string apart.
 */
const WRITE = `
  WITH observed AS (
    UPDATE observations o
    SET generation = o.generation + 1, inbox_version = n.inbox_version, silent = n.silent, times = n.times,
      logs = coalesce(n.logs::json, o.logs), fingerprint = coalesce(n.fingerprint, o.fingerprint),
      format = ${SUMMARY_FORMAT}, txid = txid_current()
    FROM json_to_recordset($2) AS n (
      cluster_id int, generation bigint, inbox_version bigint, silent boolean, times jsonb, logs text, fingerprint text,
      summary text, samples json, events json, drained json
    )
    WHERE o.cluster_id = ANY ($1) AND o.cluster_id = n.cluster_id AND o.generation = n.generation
    RETURNING n.*
  ), summary AS (
    INSERT INTO summaries (cluster_id, summary, generation)
    SELECT cluster_id, summary::json, generation + 1 FROM observed WHERE summary IS NOT NULL
    ON CONFLICT (cluster_id) DO UPDATE SET summary = excluded.summary, generation = excluded.generation
  ), sample AS (
    INSERT INTO history_samples AS old (cluster_id, time, figures, stale, was_stale, peaks)
    SELECT cluster_id, time, figures::json, stale, "wasStale", peaks
    FROM observed, json_to_recordset(observed.samples)
      AS s (time timestamptz, figures text, stale boolean, "wasStale" boolean, peaks jsonb)
    ${INTO_ITS_PERIOD}
  ), events AS (
    INSERT INTO history_events (cluster_id, time, event)
    SELECT cluster_id, time, event::json FROM observed, json_to_recordset(observed.events) AS e (time timestamptz, event text)
  ), drained AS (
    UPDATE reservations r SET bound = seen.bound, progress = seen.progress
    FROM observed, json_to_recordset(observed.drained) AS seen (id text, bound int, progress jsonb)
    WHERE r.cluster_id = ANY ($1) AND r.cluster_id = observed.cluster_id AND r.id = seen.id
  )
  SELECT cluster_id AS "clusterId", pg_notify('fleetgauge', ''),
    (SELECT version FROM inboxes i WHERE i.cluster_id = observed.cluster_id) > inbox_version AS "isBehind"
  FROM observed`;

export class SummaryRepository {
  constructor(private readonly database: Database) {}

  /**
   * The clusters that need a worker and may have no job: a snapshot has waited for `headStartMs` or has another behind
   * it, they have fallen silent, their summary is of an older format, or their last snapshot is dated in the future.
   */
  async findDue(staleAfterMs: number, headStartMs: number, now: number): Promise<string[]> {
    const values = [staleAfterMs, new Date(now - headStartMs), new Date(now)];
    return (await this.database.query<{ name: string }>(FIND_DUE, values)).map(({ name }) => name);
  }

  /** Leaves out a cluster that is gone or has had no snapshot. */
  read(clusters: string[], staleAfterMs: number): Promise<SummaryWork[]> {
    return this.database.query<SummaryWork>(READ, [staleAfterMs, clusters]);
  }

  /** Keeps the inbox from deleting its present logs, and gives the work as of then. Undefined if the cluster is gone. */
  async claim(work: SummaryWork): Promise<SummaryWork | undefined> {
    const [row] = await this.database.query<{ inbox: Inbox; clusterUid: string | null }>(CLAIM, [
      work.clusterId,
    ]);
    if (!row) return undefined;
    const { version } = row.inbox;
    return {
      ...work,
      ...row,
      claimedVersion: version,
      silent: work.silent && version === work.inbox.version,
    };
  }

  /** Writes different clusters' summaries in one statement, and tells what became of each. */
  async write(writes: readonly SummaryWrite[]): Promise<SummaryOutcome[]> {
    if (writes.length === 0) return [];
    // In one order, so that two workers do not each wait for a row that the other has locked.
    const sorted = writes.toSorted((a, b) => a.work.clusterId - b.work.clusterId);
    const values = [sorted.map(({ work }) => work.clusterId), JSON.stringify(sorted.map(rowOf))];
    const rows = await this.database
      .query<{ clusterId: number; isBehind: boolean }>(WRITE, values)
      .catch((error: unknown) => {
        if (isDeadlock(error)) return [];
        throw error;
      });
    const written = new Map(
      rows.map(({ clusterId, isBehind }) => [
        clusterId,
        isBehind ? ('behind' as const) : ('written' as const),
      ]),
    );
    return writes.map(({ work }) => written.get(work.clusterId) ?? 'outdated');
  }
}

function rowOf({ work, update, progress }: SummaryWrite): object {
  const { times, logs, fingerprint, summary, history } = update;
  return {
    cluster_id: work.clusterId,
    generation: work.generation,
    inbox_version: work.inbox.version,
    silent: work.silent,
    times,
    logs: JSON.stringify(logs),
    fingerprint,
    drained:
      progress && Array.from(progress, ([id, each]) => ({ id, bound: total(each.bound), progress: each })),
    summary: JSON.stringify(summary),
    samples: history?.samples.map((sample) => ({ ...sample, figures: JSON.stringify(sample.figures) })),
    events: history?.events.map(({ time, event }) => ({ time, event: JSON.stringify(event) })),
  };
}
