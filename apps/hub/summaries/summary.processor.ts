import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { SummaryQueue } from '#queue/summary-queue.js';
import { Log } from '../log.js';
import { HubMetrics } from '../metrics/hub-metrics.js';
import { Summariser } from './summariser.js';

/** Jobs spend most of their time waiting for the database. */
const CONCURRENCY = 8;

/** Takes jobs from the queue, and sees that only one of them works on a cluster at a time. */
@Injectable()
export class SummaryProcessor implements OnApplicationBootstrap {
  /** The clusters that a job is working on, and whether another job has asked for each meanwhile. */
  private readonly busy = new Map<string, { isWanted: boolean }>();

  constructor(
    private readonly queue: SummaryQueue,
    private readonly summariser: Summariser,
    private readonly metrics: HubMetrics,
    private readonly log: Log,
  ) {}

  onApplicationBootstrap(): void {
    this.queue.work((clusters) => this.handle(clusters), CONCURRENCY);
  }

  private async handle(clusters: string[]): Promise<void> {
    const stopTimer = this.metrics.jobSeconds.startTimer();
    const mine = new Set<string>();
    for (const cluster of clusters) {
      if (!this.busy.has(cluster)) mine.add(cluster);
      this.busy.set(cluster, { isWanted: !mine.has(cluster) });
    }

    const again: string[] = [];
    const release = (cluster: string, needsMore: boolean): void => {
      if (needsMore || this.busy.get(cluster)!.isWanted) again.push(cluster);
      this.busy.delete(cluster);
      mine.delete(cluster);
    };
    try {
      if (mine.size > 0) await this.summariser.summarise([...mine], release);
    } catch (error) {
      this.metrics.jobs.inc({ result: 'failed' }, mine.size);
      this.log.logger.error({ clusters: [...mine], error: (error as Error).message }, 'cannot summarise');
      throw error;
    } finally {
      for (const cluster of mine) release(cluster, false);
      stopTimer();
    }
    // At the back of the queue, so that a cluster which never stops sending cannot keep a job to itself.
    if (again.length > 0) await this.queue.add(again);
  }
}
