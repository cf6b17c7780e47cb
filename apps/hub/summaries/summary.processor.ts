import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { historyEntry } from '#domain/summary/history.js';
import { boundByReservation } from '#domain/reservations/reservation.js';
import { summarise } from '#domain/summary/summarise.js';
import { nextSummary, observationTimes } from '#domain/summary/summary.js';
import { SummaryQueue } from '#queue/summary-queue.js';
import { Store } from '#store/store.js';
import { Log } from '../log.js';
import { HubMetrics, type JobResult } from '../metrics/hub-metrics.js';
import { HubSettings } from '../settings.js';

/** Jobs spend most of their time waiting for the database. */
const CONCURRENCY = 8;

/** Brings one cluster's summary up to its inbox. Running it twice, or late, is harmless. */
@Injectable()
export class SummaryProcessor implements OnApplicationBootstrap {
  constructor(
    private readonly store: Store,
    private readonly queue: SummaryQueue,
    private readonly settings: HubSettings,
    private readonly metrics: HubMetrics,
    private readonly log: Log,
  ) {}

  onApplicationBootstrap(): void {
    this.queue.work((cluster) => this.handle(cluster), CONCURRENCY);
  }

  private async handle(cluster: string): Promise<void> {
    const stopTimer = this.metrics.jobSeconds.startTimer();
    try {
      let result = await this.process(cluster);
      // The worker that won may have read an older inbox than this one did.
      if (result === 'outdated') result = await this.process(cluster);
      this.metrics.jobs.inc({ result });
    } catch (error) {
      this.metrics.jobs.inc({ result: 'failed' });
      this.log.logger.error({ cluster, error: (error as Error).message }, 'cannot summarise');
      throw error;
    } finally {
      stopTimer();
    }
  }

  private async process(cluster: string): Promise<JobResult> {
    const work = await this.store.summaries.read(cluster, this.settings.staleAfterMs);
    if (!work) return 'idle';
    const { backlog, silent, clusterUid } = work;
    const { inbox } = backlog;
    const hasNews = inbox.version > backlog.summarisedVersion;
    if (!hasNews && silent === work.wasSilent) return 'idle';

    const now = Date.now();
    const { figures, parts } = summarise(backlog);
    const summary = nextSummary(work.summary, { inbox, clusterUid, silent, figures }, now);
    const history = historyEntry(work.summary, summary, now);
    const bound = boundByReservation(parts.usage?.residents ?? []);
    const result = await this.store.summaries.write(
      work,
      { times: observationTimes(inbox), summary, parts, history, boundByReservation: bound },
      new Date(now),
    );

    if (hasNews) this.metrics.lagSeconds.observe((Date.now() - inbox.receivedAt) / 1000);
    if (result === 'revised' && work.summary) {
      for (const event of history.events) this.log.logger.info({ cluster, ...event }, 'condition changed');
    }
    return result;
  }
}
