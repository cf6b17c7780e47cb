import { CLOCK_TOLERANCE_MS } from '#domain/snapshot/clock.js';
import type { Database } from '../database.js';
import { INTO_ITS_PERIOD } from './history.js';

const TOLERANCE = `interval '${CLOCK_TOLERANCE_MS} ms'`;

/**
 * The window opens anew after a gap with no api process alive, and when the clock has jumped either way. A later time
 * from another process stands unless $2 says otherwise, or two clocks that differ would never leave the window open.
 */
const KEEP_OPEN = `
  UPDATE ingest_window w
  SET opened_at = CASE WHEN $1::timestamptz > w.seen_at + ${TOLERANCE} OR $2 AND w.seen_at > $1::timestamptz + ${TOLERANCE}
        THEN $1 ELSE w.opened_at END,
      seen_at = CASE WHEN $2 AND w.seen_at > $1::timestamptz + ${TOLERANCE} THEN $1 ELSE greatest(w.seen_at, $1) END
  FROM ingest_window before
  RETURNING before.seen_at AS "seenAt"`;

/** The latest of a cluster's samples from the future is the one that holds now. */
const MOVE_BACK = `
  WITH future AS (DELETE FROM history_samples WHERE time > $1::timestamptz + ${TOLERANCE} RETURNING *), samples AS (
    INSERT INTO history_samples AS old (cluster_id, time, figures, stale, was_stale, peaks)
    SELECT DISTINCT ON (cluster_id) cluster_id, date_trunc('minute', $1::timestamptz), figures, stale, was_stale, peaks
    FROM future ORDER BY cluster_id, time DESC
    ${INTO_ITS_PERIOD}
  ), events AS (UPDATE history_events SET time = $1 WHERE time > $1::timestamptz + ${TOLERANCE})
  UPDATE reservations SET expires_at = $1::timestamptz + ttl_seconds * interval '1 s'
  WHERE expires_at > $1::timestamptz + ttl_seconds * interval '1 s' + ${TOLERANCE}`;

/** The latest unbroken period in which an api process could take snapshots. Silence counts only within it. */
export class IngestWindow {
  constructor(private readonly database: Database) {}

  /** Records that this process can take snapshots. Gives the latest time that any process had recorded before. */
  async keepOpen(now: Date, { mayGoBack }: { mayGoBack: boolean }): Promise<Date> {
    return (await this.database.query<{ seenAt: Date }>(KEEP_OPEN, [now, mayGoBack]))[0]!.seenAt;
  }

  /** Brings back to the present the history and the reservations that a clock which was ahead has dated. */
  async moveFutureTimesBack(now: Date): Promise<void> {
    await this.database.query(MOVE_BACK, [now]);
  }
}
