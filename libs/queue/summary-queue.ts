import { setTimeout as sleep } from 'node:timers/promises';
import type { JobsOptions, PgPool, Queue, Worker } from 'bullmq';
import type { Backend } from './backend.js';
import { postgresBackend } from './postgres-backend.js';
import { redisBackend } from './redis-backend.js';

/** A job carries only a name, so it can be lost, doubled or late without harm. */
interface SummaryJob {
  cluster: string;
}

export type QueueLocation = { redisUrl: string } | { pool: PgPool };

const NAME = 'fleetgauge-summaries';
const DEADLINE_MS = 2000;

const JOB_OPTIONS: JobsOptions = {
  attempts: 3,
  backoff: { type: 'exponential', delay: 250, jitter: 0.5 },
  removeOnComplete: true,
  removeOnFail: 100,
  stackTraceLimit: 1,
};

/** The queue of clusters that need summarising. */
export class SummaryQueue {
  private readonly queue: Queue<SummaryJob>;
  private worker?: Worker<SummaryJob>;

  constructor(
    private readonly backend: Backend,
    private readonly warn: (message: string) => void,
  ) {
    this.queue = backend.queue(NAME, {
      defaultJobOptions: JOB_OPTIONS,
      streams: { events: { maxLen: 100 } },
    });
    // The same failure rejects the next call, which is where it is reported.
    this.queue.on('error', () => {});
  }

  static async open(location: QueueLocation, warn: (message: string) => void): Promise<SummaryQueue> {
    const backend =
      'redisUrl' in location
        ? await redisBackend(location.redisUrl, warn)
        : await postgresBackend(location.pool);
    return new SummaryQueue(backend, warn);
  }

  get isConnected(): boolean {
    return this.failure === undefined;
  }

  /** Why no job can be added just now, in the server's own words. */
  get failure(): string | undefined {
    return this.backend.failure();
  }

  /** Brings `failure` up to date by trying a write. */
  probe(): Promise<void> {
    return this.backend.probe();
  }

  /** After a snapshot. If the cluster's job is running, one more follows it. */
  async announce(cluster: string): Promise<void> {
    const deduplication = { id: cluster, keepLastIfActive: true };
    await this.ifConnected(() => this.queue.add('summarise', { cluster }, { deduplication }));
  }

  /** From the sweep. These jobs have their own ids, so they do not wait behind a dead worker's lock. */
  async remind(clusters: string[]): Promise<void> {
    const jobs = clusters.map((cluster) => ({
      name: 'summarise',
      data: { cluster },
      opts: { deduplication: { id: `sweep/${cluster}` } },
    }));
    await this.ifConnected(() => this.queue.addBulk(jobs));
  }

  counts(): Promise<Record<string, number>> {
    return this.ifConnected(() => this.queue.getJobCounts('waiting', 'active', 'delayed', 'failed'));
  }

  work(handle: (cluster: string) => Promise<void>, concurrency: number): void {
    const options = { concurrency, lockDuration: 10_000, stalledInterval: 5000 };
    this.worker = this.backend.worker<SummaryJob>(NAME, (job) => handle(job.data.cluster), options);
    this.worker.on('error', (error) => this.isConnected && this.warn(`queue worker: ${error.message}`));
  }

  /** Lets running jobs end, for a short while: the sweep makes up for any that are cut off. */
  async close(): Promise<void> {
    const closing = Promise.allSettled([this.worker?.close(!this.isConnected), this.queue.close()]);
    await Promise.race([closing, sleep(DEADLINE_MS, undefined, { ref: false })]);
    this.backend.close();
  }

  private async ifConnected<T>(call: () => Promise<T>): Promise<T> {
    // BullMQ would hold the call until a first connection is made.
    if (!this.isConnected) throw new Error(this.failure);
    return call();
  }
}
