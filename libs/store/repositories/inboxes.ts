import type { Damage, SectionLog } from '#domain/snapshot/delta-log.js';
import type { Inbox } from '#domain/snapshot/inbox.js';
import type { SectionName } from '#domain/snapshot/sections.js';
import type { Database } from '../database.js';
import { isDeadlock, isDuplicate, isMissingReference } from '../errors.js';

export interface InboxRecord {
  cluster: string;
  clusterId: number;
  clusterUid: string | null;
  staleAfterMs: number | null;
  inbox: Inbox | null;
  damage: Damage;
}

export interface InboxWrite {
  clusterId: number;
  clusterUid?: string;
  /** One version above the inbox that it was worked out from. */
  inbox: Inbox;
  deltas: [section: SectionName, payload: Uint8Array][];
  /** The logs that these deltas start anew. */
  replaced: SectionLog[];
}

/**
 * `first-in-line`: written, and no earlier snapshot was waiting for a worker. `in-line`: written behind one that was.
 * `outdated`: the inbox has changed since it was read. `uid-taken`: the UID belongs to another name.
 */
export type InboxOutcome = 'first-in-line' | 'in-line' | 'outdated' | 'uid-taken';

const READ = `
  SELECT c.name AS cluster, c.id AS "clusterId", i.cluster_uid AS "clusterUid", c.stale_after_ms AS "staleAfterMs",
    i.state AS inbox, i.damaged AS damage
  FROM clusters c JOIN inboxes i ON i.cluster_id = c.id
  WHERE c.name = ANY ($1)`;

/**
 * A replaced log is deleted here only if no worker has claimed it, so that whole snapshots do not pile up while the
 * workers are down. Once claimed, a summary may stand on it, and only a worker knows when none does.
 */
const WRITE = `
  WITH advanced AS (
    UPDATE inboxes i
    SET version = n.version, cluster_uid = coalesce(n.uid, i.cluster_uid), received_at = n.received_at,
      state = n.state::json
    FROM unnest($1::int[], $2::bigint[], $3::text[], $4::timestamptz[], $5::text[])
      AS n (cluster_id, version, uid, received_at, state)
    WHERE i.cluster_id = n.cluster_id AND i.cluster_id = ANY ($1) AND i.version = n.version - 1
      AND coalesce(i.cluster_uid = n.uid, true)
    RETURNING i.cluster_id, i.version, i.claimed_version
  ), added AS (
    INSERT INTO inbox_pieces (cluster_id, section, version, payload)
    SELECT cluster_id, section, version, substring($10::bytea FROM start + 1 FOR length)
    FROM advanced JOIN unnest($6::int[], $7::text[], $8::int[], $9::int[]) AS d (cluster_id, section, start, length)
      USING (cluster_id)
  ), replaced AS (
    DELETE FROM inbox_pieces p
    USING advanced JOIN unnest($11::int[], $12::text[], $13::bigint[], $14::bigint[])
      AS log (cluster_id, section, first, last) USING (cluster_id)
    WHERE log.first > claimed_version AND p.cluster_id = ANY ($11) AND p.cluster_id = log.cluster_id
      AND p.section = log.section AND p.version BETWEEN log.first AND log.last
  )
  SELECT cluster_id AS "clusterId",
    (SELECT inbox_version FROM observations o WHERE o.cluster_id = a.cluster_id) = version - 1 AS "isFirst"
  FROM advanced a`;

export class InboxRepository {
  constructor(private readonly database: Database) {}

  /** Those of the clusters that are registered. */
  read(clusters: string[]): Promise<InboxRecord[]> {
    return this.database.query<InboxRecord>(READ, [clusters]);
  }

  /** Writes the inboxes of different clusters in one statement, and tells what became of each. */
  async write(writes: readonly InboxWrite[]): Promise<InboxOutcome[]> {
    if (writes.length === 0) return [];
    try {
      const rows = await this.database.query<{ clusterId: number; isFirst: boolean }>(
        WRITE,
        valuesOf(writes),
      );
      const written = new Map(
        rows.map(({ clusterId, isFirst }) => [
          clusterId,
          isFirst ? ('first-in-line' as const) : ('in-line' as const),
        ]),
      );
      return writes.map(({ clusterId }) => written.get(clusterId) ?? 'outdated');
    } catch (error) {
      if (isDeadlock(error)) return writes.map(() => 'outdated');
      if (!isDuplicate(error) && !isMissingReference(error)) throw error;
      if (writes.length === 1) return [isDuplicate(error) ? 'uid-taken' : 'outdated'];
      // One cluster's fault has undone the writes of the others.
      const outcomes: InboxOutcome[] = [];
      for (const write of writes) outcomes.push(...(await this.write([write])));
      return outcomes;
    }
  }
}

function valuesOf(unsorted: readonly InboxWrite[]): unknown[] {
  // In one order, so that two processes do not each wait for a row that the other has locked.
  const writes = unsorted.toSorted((a, b) => a.clusterId - b.clusterId);
  let end = 0;
  const deltas = writes.flatMap(({ clusterId, deltas }) =>
    deltas.map(([section, payload]) => ({
      clusterId,
      section,
      payload,
      start: (end += payload.length) - payload.length,
    })),
  );
  const replaced = writes.flatMap(({ clusterId, replaced }) =>
    replaced.map((log) => ({ clusterId, ...log })),
  );
  return [
    writes.map(({ clusterId }) => clusterId),
    writes.map(({ inbox }) => inbox.version),
    writes.map(({ clusterUid }) => clusterUid),
    writes.map(({ inbox }) => new Date(inbox.receivedAt).toISOString()),
    writes.map(({ inbox }) => JSON.stringify(inbox)),
    deltas.map(({ clusterId }) => clusterId),
    deltas.map(({ section }) => section),
    deltas.map(({ start }) => start),
    deltas.map(({ payload }) => payload.length),
    // End to end, since an array of them would be sent as hexadecimal text.
    Buffer.concat(deltas.map(({ payload }) => payload)),
    replaced.map(({ clusterId }) => clusterId),
    replaced.map(({ section }) => section),
    replaced.map(({ first }) => first),
    replaced.map(({ last }) => last),
  ];
}
