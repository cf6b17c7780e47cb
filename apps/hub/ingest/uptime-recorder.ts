import { Injectable, type OnModuleInit } from '@nestjs/common';
import { isInFuture } from '#domain/snapshot/clock.js';
import { Store } from '#store/store.js';
import { Log } from '../log.js';
import { PeriodicTasks } from '../periodic-tasks.js';

const TICK_MS = 1000;
/** A time in the future that has stood still for so many ticks is not that of a live process. */
const IDLE_TICKS = 3;

/** Records each second that this process can take snapshots, and so also notices when the clock goes back. */
@Injectable()
export class UptimeRecorder implements OnModuleInit {
  private needsRepair = false;
  /** A process that has just started cannot know that the clock has not gone back. */
  private tickedAt = Infinity;
  private seen = { at: 0, idleTicks: 0 };

  constructor(
    private readonly store: Store,
    private readonly tasks: PeriodicTasks,
    private readonly log: Log,
  ) {}

  onModuleInit(): void {
    this.tasks.every(TICK_MS, 'recording uptime', () => this.record());
    this.tasks.every(TICK_MS, 'moving times back from the future', async () => {
      if (!this.needsRepair) return;
      this.log.logger.warn("the clock has gone back, or is behind another api process's");
      await this.store.ingestWindow.moveFutureTimesBack(new Date());
      this.needsRepair = false;
    });
  }

  private async record(): Promise<void> {
    const now = Date.now();
    const mayGoBack = isInFuture(this.tickedAt, now) || this.seen.idleTicks >= IDLE_TICKS;
    const at = (await this.store.ingestWindow.keepOpen(new Date(now), { mayGoBack })).getTime();
    if (mayGoBack && isInFuture(at, now)) this.needsRepair = true;
    this.tickedAt = now;
    this.seen = { at, idleTicks: at === this.seen.at ? this.seen.idleTicks + 1 : 0 };
  }
}
