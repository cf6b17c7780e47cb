import { HISTORY_TIERS, type HistoryEvent, type HistoryFigures } from '#domain/summary/history.js';
import type { Database } from '../database.js';

const MAX_EVENTS_PER_CLUSTER = 1000;

export interface SampleRecord {
  time: Date;
  figures: HistoryFigures;
  stale: boolean;
  wasStale: boolean;
}

/** The start of the sample that held at time $2, which a steady cluster may have written long before. */
const HELD_THEN = `
  coalesce((SELECT max(time) FROM history_samples WHERE cluster_id = $1 AND time <= $2), '-infinity')`;

const MERGE = `
  WITH fine AS (
    DELETE FROM history_samples
    WHERE cluster_id = $1 AND time < $2 AND time <> date_bin($3, time, 'epoch')
    RETURNING *, date_bin($3, time, 'epoch') AS period
  )
  INSERT INTO history_samples AS first (cluster_id, time, figures, stale, was_stale)
  SELECT DISTINCT ON (period) cluster_id, period, figures, stale, bool_or(was_stale) OVER (PARTITION BY period)
  FROM fine ORDER BY period, time DESC
  ON CONFLICT (cluster_id, time)
  DO UPDATE SET figures = excluded.figures, stale = excluded.stale, was_stale = first.was_stale OR excluded.was_stale`;

const EXPIRE = `
  WITH samples AS (DELETE FROM history_samples WHERE cluster_id = $1 AND time < ${HELD_THEN})
  DELETE FROM history_events WHERE cluster_id = $1 AND (
    time < $2 OR
    id <= (SELECT id FROM history_events WHERE cluster_id = $1 ORDER BY id DESC OFFSET ${MAX_EVENTS_PER_CLUSTER} LIMIT 1)
  )`;

/** Reads and thins history. It is written with each summary. */
export class HistoryRepository {
  constructor(private readonly database: Database) {}

  samples(clusterId: number, since: Date): Promise<SampleRecord[]> {
    return this.database.query(
      `SELECT time, figures, stale, was_stale AS "wasStale" FROM history_samples
       WHERE cluster_id = $1 AND time >= ${HELD_THEN} ORDER BY time`,
      [clusterId, since],
    );
  }

  events(clusterId: number, since: Date): Promise<{ time: Date; event: HistoryEvent }[]> {
    return this.database.query(
      `SELECT time, event FROM history_events WHERE cluster_id = $1 AND time >= $2
       ORDER BY id DESC LIMIT ${MAX_EVENTS_PER_CLUSTER}`,
      [clusterId, since],
    );
  }

  /** One cluster at a time, so that no statement grows with the fleet. */
  async thin(now: number, retentionMs: number): Promise<void> {
    const { query } = this.database;
    for (const { id } of await query<{ id: number }>('SELECT id FROM clusters')) {
      for (const { afterMs, periodMs } of HISTORY_TIERS.slice(1)) {
        const cutoff = now - afterMs;
        await query(MERGE, [id, new Date(cutoff - (cutoff % periodMs)), `${periodMs} ms`]);
      }
      await query(EXPIRE, [id, new Date(now - retentionMs)]);
    }
  }
}
