import { setTimeout as sleep } from 'node:timers/promises';
import type { JobsOptions, PgPool, Queue, Worker } from 'bullmq';
import type { Backend } from './backend.js';
import { postgresBackend } from './postgres-backend.js';
import { redisBackend } from './redis-backend.js';

/** A job carries only names, so it can be lost, doubled or late without harm. Stored format 1 had one name in each. */
type SummaryJob = { clusters: string[] } | { cluster: string };

export type QueueLocation = { redisUrl: string } | { pool: PgPool };

const NAME = 'fleetgauge-summaries';
const CLUSTERS_PER_JOB = 100;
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
  private readonly running = new Set<Promise<void>>();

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

  async add(clusters: string[]): Promise<void> {
    for (let start = 0; start < clusters.length; start += CLUSTERS_PER_JOB) {
      const job = { clusters: clusters.slice(start, start + CLUSTERS_PER_JOB) };
      await this.ifConnected(() => this.queue.add('summarise', job));
    }
  }

  counts(): Promise<Record<string, number>> {
    return this.ifConnected(() => this.queue.getJobCounts('waiting', 'active', 'delayed', 'failed'));
  }

  work(handle: (clusters: string[]) => Promise<void>, concurrency: number): void {
    const options = { concurrency, lockDuration: 10_000, stalledInterval: 5000, runRetryDelay: 1000 };
    this.worker = this.backend.worker<SummaryJob>(
      NAME,
      ({ data }) => {
        const job = handle('clusters' in data ? data.clusters : [data.cluster]);
        this.running.add(job);
        return job.finally(() => this.running.delete(job));
      },
      options,
    );
    this.worker.on('error', (error) => this.isConnected && this.warn(`queue worker: ${error.message}`));
  }

  /** Lets running jobs end, for a short while: the sweep makes up for any that are cut off. */
  async close(): Promise<void> {
    const briefly = (work: Iterable<unknown>): Promise<unknown> =>
      Promise.race([Promise.allSettled(work), sleep(DEADLINE_MS, undefined, { ref: false })]);
    void this.worker?.pause(true);
    await briefly(this.running);
    // Forced, since after a restart of Postgres BullMQ's graceful close can wait for ever and keep its connection.
    await briefly([this.worker?.close(true), this.queue.close()]);
    this.backend.close();
  }

  private async ifConnected<T>(call: () => Promise<T>): Promise<T> {
    // BullMQ would hold the call until a first connection is made.
    if (!this.isConnected) throw new Error(this.failure);
    return call();
  }
}
