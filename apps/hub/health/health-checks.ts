import { Injectable, type OnModuleInit } from '@nestjs/common';
import { SummaryQueue } from '#queue/summary-queue.js';
import { Store } from '#store/store.js';
import { Log } from '../log.js';
import { PeriodicTasks } from '../periodic-tasks.js';
import { HubSettings } from '../settings.js';
import { BacklogAge } from './backlog-age.js';

const INTERVAL_MS = 2000;
const DATABASE_SILENCE_MS = 5000;
const LONGEST_WAIT_MS = 30_000;

export type Check = 'database' | 'writes' | 'queue' | 'summaries';

/** Finds out whether work gets done. It polls, so that a probe or a scrape never waits for a server that hangs. */
@Injectable()
export class HealthChecks implements OnModuleInit {
  readonly backlogAge = new BacklogAge();
  private databaseReadAt = -Infinity;
  private databaseError?: string;
  private logged: Partial<Record<Check, string>> = {};

  constructor(
    private readonly store: Store,
    private readonly queue: SummaryQueue,
    private readonly tasks: PeriodicTasks,
    private readonly settings: HubSettings,
    private readonly log: Log,
  ) {}

  async onModuleInit(): Promise<void> {
    await this.readBacklog();
    this.logChanges();
    this.tasks.every(INTERVAL_MS, 'reading the backlog', () => this.readBacklog());
    this.tasks.every(INTERVAL_MS, 'checking health', async () => {
      await this.queue.probe();
      this.logChanges();
    });
  }

  /** For each check, why it fails, if it does. */
  failures(): Record<Check, string | undefined> {
    const isSilent = performance.now() - this.databaseReadAt > DATABASE_SILENCE_MS;
    const longestWaitMs = Math.min(this.settings.staleAfterMs, LONGEST_WAIT_MS);
    return {
      database: isSilent ? (this.databaseError ?? 'the database does not answer') : undefined,
      writes: this.store.engine.writeFailures.recent,
      queue: this.queue.failure,
      summaries:
        this.backlogAge.milliseconds > longestWaitMs
          ? `a snapshot has waited over ${longestWaitMs / 1000} s for its summary`
          : undefined,
    };
  }

  private async readBacklog(): Promise<void> {
    try {
      this.backlogAge.update(await this.store.backlog.list(), performance.now());
      this.databaseReadAt = performance.now();
      this.databaseError = undefined;
    } catch (error) {
      this.databaseError = (error as Error).message;
    }
  }

  private logChanges(): void {
    const failures = this.failures();
    for (const [check, error] of Object.entries(failures)) {
      if (error === this.logged[check as Check]) continue;
      if (error) this.log.logger.warn({ check, error }, 'health check failing');
      else this.log.logger.info({ check }, 'health check passing again');
    }
    this.logged = failures;
  }
}
