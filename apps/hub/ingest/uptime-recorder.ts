import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Store } from '#store/store.js';
import { Log } from '../log.js';
import { PeriodicTasks } from '../periodic-tasks.js';

const TICK_MS = 1000;
/** Two processes whose clocks stay apart would see the clock go back at every tick, and the repair reads all history. */
const REPAIR_GAP_MS = 30_000;

/** Records each second that this process can take snapshots, and so also notices when the clock goes back. */
@Injectable()
export class UptimeRecorder implements OnModuleInit {
  private needsRepair = false;
  private repairedAt = -Infinity;

  constructor(
    private readonly store: Store,
    private readonly tasks: PeriodicTasks,
    private readonly log: Log,
  ) {}

  onModuleInit(): void {
    this.tasks.every(TICK_MS, 'recording uptime', async () => {
      if ((await this.store.ingestWindow.keepOpen(new Date())).wentBack) this.needsRepair = true;
    });
    this.tasks.every(TICK_MS, 'moving times back from the future', async () => {
      if (!this.needsRepair || performance.now() - this.repairedAt < REPAIR_GAP_MS) return;
      this.repairedAt = performance.now();
      this.log.logger.warn("the clock has gone back, or is behind another api process's");
      await this.store.ingestWindow.moveFutureTimesBack(new Date());
      this.needsRepair = false;
    });
  }
}
