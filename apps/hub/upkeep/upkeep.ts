import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { Store } from '#store/store.js';
import { PeriodicTasks } from '../periodic-tasks.js';
import { HubSettings } from '../settings.js';

const MINUTE = 60_000;
/** How far behind a watcher may fall and still resume. */
const REMOVALS_KEPT_MS = 60 * MINUTE;
const ANSWERS_KEPT_MS = 24 * 60 * MINUTE;
const FORGOTTEN_KEPT_MS = 30 * 24 * 60 * MINUTE;

/** Keeps the database from growing without bound. Every worker does this; doing it twice is harmless. */
@Injectable()
export class Upkeep implements OnApplicationBootstrap {
  constructor(
    private readonly store: Store,
    private readonly tasks: PeriodicTasks,
    private readonly settings: HubSettings,
  ) {}

  onApplicationBootstrap(): void {
    const ago = (milliseconds: number): Date => new Date(Date.now() - milliseconds);
    this.tasks.every(MINUTE, 'upkeep', async () => {
      await this.store.reservations.removeEnded(ago(MINUTE), ago(ANSWERS_KEPT_MS));
      await this.store.changes.forgetRemovals(ago(REMOVALS_KEPT_MS));
      await this.store.applicationSets.removeForgotten(ago(FORGOTTEN_KEPT_MS));
      await this.store.engine.maintain?.();
    });
    const { auditRetentionMs } = this.settings;
    this.tasks.every(Math.min(10 * MINUTE, auditRetentionMs), 'trimming the audit trail', () =>
      this.store.audit.removeBefore(ago(Math.min(auditRetentionMs, Date.now()))),
    );
    const retentionMs = this.settings.historyRetentionMs;
    this.tasks.every(Math.min(10 * MINUTE, retentionMs), 'thinning history', () =>
      this.store.history.thin(Date.now(), retentionMs),
    );
  }
}
