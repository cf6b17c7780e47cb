import type { LogRange } from '#domain/replica/cluster-replica.js';
import type { ClusterLogs } from '#domain/snapshot/delta-log.js';
import type { ObservationTimes, Summary } from '#domain/summary/summary.js';
import type { Database } from '../database.js';
import { type NodeGroupRecord, type RegisteredCluster, REGISTRATION_COLUMNS } from './registry.js';
import { FetchedDeltas } from './deltas.js';
import { RESERVATIONS_BY_ID, type ReservationRecord } from './reservations.js';
import { type TokenRecord, TOKENS_BY_ID } from './tokens.js';

export interface ClusterRecord extends RegisteredCluster {
  createdAt: Date;
  summary: Summary | null;
  /** The logs that the summary stands for. */
  logs: ClusterLogs | null;
}

/** How far a reader has come. */
export interface Cursor {
  revision: number;
  /** Every transaction below this id had ended when the reader last looked. */
  txid: number;
}

/** The latest state of one thing. `record` is absent if it has been removed. */
export interface Changed<T> {
  key: string;
  revision: number;
  record?: T;
}

export interface Changes {
  cursor: Cursor;
  /** Removals at or before this revision have been forgotten. */
  horizon: number;
  /** This is everything rather than what changed: drop whatever it does not list. */
  isWhole: boolean;
  /** Each list is in order of revision. */
  clusters: Changed<ClusterRecord>[];
  tokens: Changed<TokenRecord>[];
  nodeGroups: Changed<NodeGroupRecord>[];
  reservations: Changed<ReservationRecord>[];
  observations: { name: string; times: ObservationTimes }[];
}

const POSITION = `
  SELECT revision, horizon, txid_snapshot_xmin(txid_current_snapshot()) AS txid FROM revision_counter`;

const CHANGES = 'SELECT kind, key, revision FROM changes WHERE revision > $1 ORDER BY revision';

const CLUSTERS = `
  SELECT ${REGISTRATION_COLUMNS}, c.created_at AS "createdAt", s.summary, o.logs
  FROM clusters c JOIN observations o ON o.cluster_id = c.id LEFT JOIN summaries s ON s.cluster_id = c.id
  WHERE c.name = ANY ($1)`;

const NODE_GROUPS = 'SELECT name, spec FROM node_groups WHERE name = ANY ($1)';

const OBSERVATIONS = `
  SELECT c.name, o.times FROM observations o JOIN clusters c ON c.id = o.cluster_id WHERE o.txid >= $1`;

/** Lets an API process keep a copy of the database's state. */
export class ChangeFeed {
  constructor(private readonly database: Database) {}

  /** What has changed since the cursor, as of one instant, with the deltas that `rangesOf` asks for each changed cluster. */
  read(
    since: Cursor | undefined,
    scope: 'everything' | 'tokens',
    rangesOf: (cluster: ClusterRecord) => LogRange[],
  ): Promise<{ changes: Changes; deltas: FetchedDeltas }> {
    return this.database.transaction('ISOLATION LEVEL REPEATABLE READ READ ONLY', async (query) => {
      const { horizon, ...cursor } = (await query<Cursor & { horizon: number }>(POSITION, []))[0]!;
      // A cursor from the future means that the database was restored from a backup.
      const from =
        since && since.revision >= horizon && since.revision <= cursor.revision ? since : undefined;
      const rows =
        from?.revision === cursor.revision
          ? []
          : await query<Changed<never> & { kind: string }>(CHANGES, [from?.revision ?? 0]);

      async function changed<T>(
        kind: string,
        text: string,
        keyOf: (record: T) => string,
      ): Promise<Changed<T>[]> {
        const ofKind = rows.filter((change) => change.kind === kind);
        if (ofKind.length === 0 || (scope === 'tokens' && kind !== 'token')) return [];
        const records = await query<T>(text, [ofKind.map(({ key }) => key)]);
        const byKey = new Map(records.map((record) => [keyOf(record), record]));
        return ofKind.map(({ key, revision }) => ({ key, revision, record: byKey.get(key) }));
      }

      const clusters = await changed<ClusterRecord>('cluster', CLUSTERS, ({ name }) => name);
      const wanted = clusters.flatMap(({ record }) =>
        record ? rangesOf(record).map((range) => ({ clusterId: record.id, range })) : [],
      );
      const changes: Changes = {
        cursor,
        horizon,
        isWhole: from === undefined,
        clusters,
        tokens: await changed<TokenRecord>('token', TOKENS_BY_ID, ({ id }) => id),
        nodeGroups: await changed<NodeGroupRecord>('nodeGroup', NODE_GROUPS, ({ name }) => name),
        reservations: await changed<ReservationRecord>('reservation', RESERVATIONS_BY_ID, ({ id }) => id),
        observations: scope === 'tokens' ? [] : await query(OBSERVATIONS, [from?.txid ?? 0]),
      };
      return { changes, deltas: await FetchedDeltas.fetch(query, wanted) };
    });
  }

  /** Forgets removals from before the given time. A reader that is further behind starts over. */
  async forgetRemovals(before: Date): Promise<void> {
    await this.database.query(
      `WITH forgotten AS (DELETE FROM changes WHERE removed_at < $1 RETURNING revision)
       UPDATE revision_counter SET horizon = latest
       FROM (SELECT max(revision) AS latest FROM forgotten) AS f WHERE latest > horizon`,
      [before],
    );
  }
}
