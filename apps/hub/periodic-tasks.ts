import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type BeforeApplicationShutdown, Injectable } from '@nestjs/common';
import { Log } from './log.js';

/** Runs background work at intervals, never overlapping with itself, until the hub stops. */
@Injectable()
export class PeriodicTasks implements BeforeApplicationShutdown {
  private readonly stopping = new AbortController();

  constructor(private readonly log: Log) {
    // Each task listens, and past ten Node would warn of a leak.
    setMaxListeners(0, this.stopping.signal);
  }

  every(intervalMs: number, activity: string, work: () => unknown): void {
    const { signal } = this.stopping;
    void (async () => {
      while (await sleep(intervalMs, true, { signal }).catch(() => false))
        await this.log.attempt(activity, work);
    })();
  }

  beforeApplicationShutdown(): void {
    this.stopping.abort();
  }
}
