import { type Inbox, liveChains } from '#domain/snapshot/inbox.js';
import type { SectionName } from '#domain/snapshot/sections.js';
import type { Database } from '../database.js';
import { isDuplicate, isMissingReference } from '../errors.js';
import { pack } from '../payload.js';

export interface InboxRecord {
  clusterId: number;
  clusterUid: string | null;
  staleAfterMs: number | null;
  inbox: Inbox | null;
}

export interface InboxWrite {
  clusterId: number;
  clusterUid?: string;
  /** One version above the inbox that it was worked out from. */
  inbox: Inbox;
  pieces: [section: SectionName, json: string][];
}

const READ = `
  SELECT c.id AS "clusterId", i.cluster_uid AS "clusterUid", c.stale_after_ms AS "staleAfterMs", i.state AS inbox
  FROM clusters c JOIN inboxes i ON i.cluster_id = c.id
  WHERE c.name = $1`;

const WRITE = `
  WITH advanced AS (
    UPDATE inboxes
    SET version = $2, cluster_uid = coalesce($3, cluster_uid), received_at = $4, state = $5, changed = $6
    WHERE cluster_id = $1 AND version = $2::bigint - 1 AND coalesce(cluster_uid = $3, true)
    RETURNING cluster_id
  ), added AS (
    INSERT INTO inbox_pieces (cluster_id, section, version, payload)
    SELECT cluster_id, section, $2, payload FROM advanced, unnest($7::text[], $8::bytea[]) AS piece (section, payload)
  ), displaced AS (
    DELETE FROM inbox_pieces p USING advanced
    WHERE cardinality($7::text[]) > 0 AND p.cluster_id = $1 AND NOT EXISTS (
      SELECT FROM unnest($9::text[], $10::bigint[], $11::bigint[]) AS chain (section, first, last)
      WHERE chain.section = p.section AND p.version BETWEEN chain.first AND chain.last
    )
  )
  SELECT FROM advanced`;

/** After a gap of this long with no API process alive, the window opens anew. */
const KEEP_WINDOW_OPEN = `
  UPDATE ingest_window
  SET opened_at = CASE WHEN $1::timestamptz - seen_at > interval '5 seconds' THEN $1 ELSE opened_at END,
      seen_at = greatest(seen_at, $1)`;

export class InboxRepository {
  constructor(private readonly database: Database) {}

  async read(cluster: string): Promise<InboxRecord | undefined> {
    return (await this.database.query<InboxRecord>(READ, [cluster]))[0];
  }

  /** `outdated`: the inbox has changed since it was read. `uid-taken`: the UID belongs to another name. */
  async write({
    clusterId,
    clusterUid,
    inbox,
    pieces,
  }: InboxWrite): Promise<'written' | 'outdated' | 'uid-taken'> {
    const chains = liveChains(inbox);
    try {
      const rows = await this.database.query(WRITE, [
        clusterId,
        inbox.version,
        clusterUid,
        new Date(inbox.receivedAt),
        JSON.stringify(inbox),
        JSON.stringify(inbox.changed),
        pieces.map(([section]) => section),
        pieces.map(([, json]) => pack(json)),
        chains.map(([section]) => section),
        chains.map(([, { first }]) => first),
        chains.map(([, { last }]) => last),
      ]);
      return rows.length > 0 ? 'written' : 'outdated';
    } catch (error) {
      if (isDuplicate(error)) return 'uid-taken';
      if (isMissingReference(error)) return 'outdated';
      throw error;
    }
  }

  /** Records that this process can take snapshots. Silence counts against a cluster only while one can. */
  async keepWindowOpen(now: Date): Promise<void> {
    await this.database.query(KEEP_WINDOW_OPEN, [now]);
  }
}
