import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { SummaryQueue } from '#queue/summary-queue.js';
import { Store } from '#store/store.js';
import { PeriodicTasks } from '../periodic-tasks.js';
import { HubSettings } from '../settings.js';

const INTERVAL_MS = 1000;
/** A snapshot younger than this most likely has its job on the way. */
const HEAD_START_MS = 1000;
/** Behind a long queue most clusters are late without having lost a job, and sweeping often would double the work. */
const LONG_QUEUE = 10;
const BUSY_INTERVAL_MS = 15_000;

/** Enqueues the clusters that need a job and may have none: after a lost job, on silence, and after an upgrade. */
@Injectable()
export class Sweep implements OnApplicationBootstrap {
  constructor(
    private readonly store: Store,
    private readonly queue: SummaryQueue,
    private readonly settings: HubSettings,
    private readonly tasks: PeriodicTasks,
  ) {}

  onApplicationBootstrap(): void {
    let sweptAt = -Infinity;
    this.tasks.every(INTERVAL_MS, 'sweeping', async () => {
      const { waiting = 0 } = await this.queue.counts();
      if (waiting > LONG_QUEUE && performance.now() - sweptAt < BUSY_INTERVAL_MS) return;
      sweptAt = performance.now();
      const due = await this.store.summaries.findDue(this.settings.staleAfterMs, HEAD_START_MS, Date.now());
      await this.queue.add(due);
    });
  }
}
