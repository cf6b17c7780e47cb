import type { HistoryEntry } from '#domain/summary/history.js';
import type { Inbox } from '#domain/snapshot/inbox.js';
import type { NodeColumns } from '#domain/cluster/node-columns.js';
import { canonicalJson } from '#domain/ordering.js';
import type { SectionName } from '#domain/snapshot/sections.js';
import { decodePiece } from '#domain/snapshot/stored-delta.js';
import type { Backlog, Parts } from '#domain/summary/summarise.js';
import type { ObservationTimes, PartName, Summary } from '#domain/summary/summary.js';
import type { Database } from '../database.js';
import { digestOf, pack, unpack } from '../payload.js';

export type PartDigests = Partial<Record<PartName, string>>;

/** What a worker reads for one cluster, all from one instant. */
export interface Work {
  clusterId: number;
  clusterUid?: string;
  generation: number;
  silent: boolean;
  wasSilent: boolean;
  backlog: Backlog;
  summary?: Summary;
  digests: PartDigests;
}

export interface Result {
  times: ObservationTimes;
  summary: Summary;
  /** Those that were worked out anew. */
  parts: Parts;
  history: HistoryEntry;
  boundByReservation: Map<string, number>;
}

/**
 * Whether a cluster is silent; $1 is the default limit in milliseconds. Time counts up to when an API process was
 * last alive, and after an outage of the hub the agents get the limit's length to come back.
 */
const SILENT = `(
  w.seen_at - i.received_at > coalesce(c.stale_after_ms, $1) * interval '1 ms'
  AND (
    w.seen_at - w.opened_at > least(c.stale_after_ms, $1) * interval '1 ms'
    OR (o.silent AND o.inbox_version = i.version)
  )
)`;

const CLUSTER_STATE = `
  clusters c JOIN inboxes i ON i.cluster_id = c.id JOIN observations o ON o.cluster_id = c.id
  CROSS JOIN (SELECT * FROM ingest_window LIMIT 1) w`;

const FIND_DUE = `
  SELECT c.name FROM ${CLUSTER_STATE}
  WHERE (i.version > o.inbox_version AND i.received_at < $2) OR o.silent <> ${SILENT}`;

const isNew = (section: string): string =>
  `coalesce((i.changed ->> ${section})::bigint > o.inbox_version, false)`;

const READ = `
  SELECT c.id, i.cluster_uid, i.state, o.generation, o.inbox_version, o.silent AS was_silent, ${SILENT} AS silent,
    s.summary, s.parts, pieces.*,
    (SELECT payload FROM summary_parts
     WHERE cluster_id = c.id AND digest = s.parts ->> 'nodes' AND ${isNew("'pods'")} AND NOT ${isNew("'nodes'")}
    ) AS known_nodes
  FROM ${CLUSTER_STATE}
  LEFT JOIN summaries s ON s.cluster_id = c.id
  CROSS JOIN LATERAL (
    SELECT json_agg(json_build_array(section, p.version, length(payload))) AS pieces,
      string_agg(payload, '') AS payloads
    FROM inbox_pieces p WHERE p.cluster_id = c.id AND ${isNew('section')}
  ) pieces
  WHERE c.name = $2 AND i.version > 0`;

interface WorkRow {
  id: number;
  cluster_uid: string | null;
  state: Inbox;
  generation: number;
  inbox_version: number;
  was_silent: boolean;
  silent: boolean;
  summary: Summary | null;
  parts: PartDigests | null;
  /** Their payloads come end to end, since pg is slow to parse an array of them. */
  pieces: [section: SectionName, version: number, bytes: number][] | null;
  payloads: Buffer;
  known_nodes: Buffer | null;
}

/** The test of `generation` is what keeps a worker that stalled from writing over a newer summary. */
const OBSERVE = `
  UPDATE observations
  SET generation = generation + 1, inbox_version = $3, silent = $4, times = $5, txid = txid_current()
  WHERE cluster_id = $1 AND generation = $2
  RETURNING cluster_id, pg_notify('fleetgauge', '')`;

const REVISE = `
  WITH observed AS (${OBSERVE}), summary AS (
    INSERT INTO summaries (cluster_id, summary, parts) SELECT cluster_id, $6, $7 FROM observed
    ON CONFLICT (cluster_id) DO UPDATE SET summary = excluded.summary, parts = excluded.parts
  ), added AS (
    INSERT INTO summary_parts (cluster_id, digest, payload)
    SELECT cluster_id, digest, payload FROM observed, unnest($8::text[], $9::bytea[]) AS part (digest, payload)
    ON CONFLICT DO NOTHING
  ), displaced AS (
    DELETE FROM summary_parts p USING observed WHERE p.cluster_id = $1 AND digest <> ALL ($10)
  ), sample AS (
    INSERT INTO history_samples AS old (cluster_id, time, figures, stale, was_stale)
    SELECT cluster_id, $11, $12, $13, $13 FROM observed
    ON CONFLICT (cluster_id, time)
    DO UPDATE SET figures = excluded.figures, stale = excluded.stale, was_stale = old.was_stale OR excluded.stale
  ), events AS (
    INSERT INTO history_events (cluster_id, time, event)
    SELECT cluster_id, $14, event FROM observed, unnest($15::json[]) AS event
  ), drained AS (
    UPDATE reservations r SET bound = least(seen.bound, r.replicas)
    FROM observed, unnest($16::text[], $17::bigint[]) AS seen (id, bound)
    WHERE r.id = seen.id AND r.cluster_id = $1 AND r.bound < least(seen.bound, r.replicas)
  )
  SELECT FROM observed`;

export class SummaryRepository {
  constructor(private readonly database: Database) {}

  /** The clusters that have fallen silent, or whose inbox has been ahead of their summary since `before`. */
  async findDue(staleAfterMs: number, before: Date): Promise<string[]> {
    return (await this.database.query<{ name: string }>(FIND_DUE, [staleAfterMs, before])).map(
      ({ name }) => name,
    );
  }

  /** Undefined for a cluster that is gone or has had no snapshot. */
  async read(cluster: string, staleAfterMs: number): Promise<Work | undefined> {
    const [row] = await this.database.query<WorkRow>(READ, [staleAfterMs, cluster]);
    if (!row) return undefined;
    let offset = 0;
    const pieces = (row.pieces ?? []).map(([section, version, bytes]) => ({
      section,
      version,
      piece: decodePiece(unpack(row.payloads.subarray(offset, (offset += bytes)))),
    }));
    return {
      clusterId: row.id,
      clusterUid: row.cluster_uid ?? undefined,
      generation: row.generation,
      silent: row.silent,
      wasSilent: row.was_silent,
      summary: row.summary ?? undefined,
      digests: row.parts ?? {},
      backlog: {
        inbox: row.state,
        summarisedVersion: row.inbox_version,
        pieces: pieces.sort((a, b) => a.version - b.version),
        knownNodes: row.known_nodes ? unpack<NodeColumns>(row.known_nodes) : undefined,
      },
    };
  }

  /** Equal content moves only the observation row. `outdated`: another worker has written since `work` was read. */
  async write(work: Work, result: Result, now: Date): Promise<'revised' | 'unchanged' | 'outdated'> {
    const { summary, history, boundByReservation } = result;
    const observation = [
      work.clusterId,
      work.generation,
      work.backlog.inbox.version,
      work.silent,
      JSON.stringify(result.times),
    ];
    const { digests, added } = digestParts(work, result.parts);
    if (canonicalJson([summary, digests]) === canonicalJson([work.summary, work.digests])) {
      return (await this.database.query(OBSERVE, observation)).length > 0 ? 'unchanged' : 'outdated';
    }
    const reservations = [...boundByReservation].filter(([id]) => /^[\w-]+$/.test(id));
    const rows = await this.database.query(REVISE, [
      ...observation,
      JSON.stringify(summary),
      JSON.stringify(digests),
      [...added.keys()],
      [...added.values()].map(pack),
      Object.values(digests),
      new Date(history.sample.time),
      JSON.stringify(history.sample.figures),
      history.sample.stale,
      now,
      history.events.map((event) => JSON.stringify(event)),
      reservations.map(([id]) => id),
      reservations.map(([, bound]) => bound),
    ]);
    return rows.length > 0 ? 'revised' : 'outdated';
  }
}

/** The digests of all parts after this write, and the JSON of those that are not stored yet. */
function digestParts(work: Work, parts: Parts): { digests: PartDigests; added: Map<string, string> } {
  const digests = { ...work.digests };
  const stored = new Set(Object.values(digests));
  const added = new Map<string, string>();
  const known = new Map<unknown, string | undefined>([[work.backlog.knownNodes, digests.nodes]]);
  for (const [name, part] of Object.entries(parts)) {
    if (!known.has(part)) {
      const json = JSON.stringify(part);
      const digest = digestOf(json);
      known.set(part, digest);
      if (!stored.has(digest)) added.set(digest, json);
    }
    digests[name as PartName] = known.get(part);
  }
  return { digests, added };
}
