import type { HistoryEvent } from '#domain/history/entry.js';
import { HISTORY_TIERS, type Sample } from '#domain/history/sample.js';
import type { Database } from '../database.js';
import { guarded } from '../errors.js';

const MAX_EVENTS_PER_CLUSTER = 1000;
/** A sample can be 100 KB, and a query's rows are parsed in one go. */
const SAMPLES_PER_QUERY = 32;

/** Ends an `INSERT INTO history_samples AS old` of samples that are later than any that their periods have. */
export const INTO_ITS_PERIOD = `
  ON CONFLICT (cluster_id, time) DO UPDATE SET figures = excluded.figures, stale = excluded.stale,
    was_stale = old.was_stale OR excluded.was_stale, peaks = higher_peaks(old.peaks, excluded.peaks)`;

/** Moves samples from before $2 to the starts of periods of length $3, keeping the latest figures and the worst of each. */
const MERGE = `
  WITH fine AS (
    DELETE FROM history_samples
    WHERE cluster_id = $1 AND time < $2 AND time <> date_bin($3, time, 'epoch')
    RETURNING *, date_bin($3, time, 'epoch') AS period
  )
  INSERT INTO history_samples AS old (cluster_id, time, figures, stale, was_stale, peaks)
  SELECT DISTINCT ON (period) cluster_id, period, figures, stale,
    bool_or(was_stale) OVER (PARTITION BY period), highest_peaks(peaks) OVER (PARTITION BY period)
  FROM fine ORDER BY period, time DESC
  ${INTO_ITS_PERIOD}`;

const LAST_OF_EACH_STEP = `
  SELECT time, figures, stale, steps.was_stale AS "wasStale", NULL AS peaks
  FROM (
    SELECT max(time) AS time, bool_or(was_stale) AS was_stale FROM history_samples
    WHERE cluster_id = $1 AND time >= $2 GROUP BY date_bin($3, time, $2)
    UNION ALL SELECT max(time), false FROM history_samples WHERE cluster_id = $1 AND time < $2
  ) AS steps JOIN history_samples USING (time)
  WHERE cluster_id = $1 ORDER BY time`;

/** Reads and thins history. It is written with each summary. */
export class HistoryRepository {
  constructor(private readonly database: Database) {}

  /** Oldest first, starting with the one that was in force at `since`. */
  async *samples(clusterId: number, since: Date): AsyncGenerator<Sample, void> {
    let time: { gte: Date } | { gt: Date } = { gte: await this.startOfSampleAt(clusterId, since) };
    for (;;) {
      const rows: { time: Date }[] = await guarded(
        this.database.prisma.historySample.findMany({
          where: { clusterId, time },
          select: { time: true, figures: true, stale: true, wasStale: true, peaks: true },
          orderBy: { time: 'asc' },
          take: SAMPLES_PER_QUERY,
        }),
      );
      yield* rows as Sample[];
      if (rows.length < SAMPLES_PER_QUERY) return;
      time = { gt: rows.at(-1)!.time };
    }
  }

  /** The sample that was in force at `start`, and then the last of each step. `wasStale` is of the whole step. */
  lastOfEachStep(clusterId: number, start: Date, stepMs: number): Promise<Sample[]> {
    return this.database.query<Sample>(LAST_OF_EACH_STEP, [clusterId, start, `${stepMs} ms`]);
  }

  /** Newest first. */
  async events(clusterId: number, since: Date): Promise<{ time: Date; event: HistoryEvent }[]> {
    const rows = await guarded(
      this.database.prisma.historyEvent.findMany({
        where: { clusterId, time: { gte: since } },
        select: { time: true, event: true },
        orderBy: { id: 'desc' },
        take: MAX_EVENTS_PER_CLUSTER,
      }),
    );
    return rows.map(({ time, event }) => ({ time, event: event as HistoryEvent }));
  }

  /** One cluster at a time, so that no statement grows with the fleet. */
  async thin(now: number, retentionMs: number): Promise<void> {
    const { prisma, query } = this.database;
    for (const { id } of await guarded(prisma.cluster.findMany({ select: { id: true } }))) {
      for (const { afterMs, periodMs } of HISTORY_TIERS.slice(1)) {
        const cutoff = now - afterMs;
        await query(MERGE, [id, new Date(cutoff - (cutoff % periodMs)), `${periodMs} ms`]);
      }
      await this.expire(id, new Date(now - retentionMs));
    }
  }

  private async expire(clusterId: number, before: Date): Promise<void> {
    const { historySample, historyEvent } = this.database.prisma;
    const firstKept = await this.startOfSampleAt(clusterId, before);
    await guarded(historySample.deleteMany({ where: { clusterId, time: { lt: firstKept } } }));
    const oneTooMany = await guarded(
      historyEvent.findFirst({
        where: { clusterId },
        select: { id: true },
        orderBy: { id: 'desc' },
        skip: MAX_EVENTS_PER_CLUSTER,
      }),
    );
    const expired = [{ time: { lt: before } }, { id: { lte: oneTooMany?.id ?? 0 } }];
    await guarded(historyEvent.deleteMany({ where: { clusterId, OR: expired } }));
  }

  /** A steady cluster may have written the sample that is in force long before. With none, the time itself. */
  private async startOfSampleAt(clusterId: number, time: Date): Promise<Date> {
    const sample = await guarded(
      this.database.prisma.historySample.findFirst({
        where: { clusterId, time: { lte: time } },
        select: { time: true },
        orderBy: { time: 'desc' },
      }),
    );
    return sample?.time ?? time;
  }
}
