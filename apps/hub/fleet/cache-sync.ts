import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { type CatchUp, ClusterReplica } from '#domain/replica/cluster-replica.js';
import { DamagedLog } from '#domain/snapshot/delta-log.js';
import type { ClusterRecord, Cursor } from '#store/repositories/change-feed.js';
import type { FetchedDeltas } from '#store/repositories/deltas.js';
import { Store } from '#store/store.js';
import { Log } from '../log.js';
import { TimeSlice } from '../time-slice.js';
import { ifPrompt } from '../patience.js';
import { PeriodicTasks } from '../periodic-tasks.js';
import { HubSettings } from '../settings.js';
import { FleetCache, type ReplicaUpdate } from './fleet-cache.js';
import { splitChanges } from './split-changes.js';

const POLL_MS = 1000;
/** Under a stream of commits, notifications are answered in batches this far apart. */
const BATCH_MS = 100;
/** A cluster's deltas are applied without a pause, at about 10 ms for each MiB. Past this, it is built anew instead. */
const MAX_BYTES_IN_PLACE = 2 * 2 ** 20;
const ACTIVITY = 'following the database';

/** Keeps the FleetCache in step with Postgres: woken by NOTIFY, and polling to be sure. */
@Injectable()
export class CacheSync implements OnModuleInit {
  private readAt = -Infinity;
  private cursor?: Cursor;
  private running: Promise<unknown> = Promise.resolve();
  private next?: Promise<void>;
  private isWaking = false;

  constructor(
    private readonly store: Store,
    private readonly fleet: FleetCache,
    private readonly tasks: PeriodicTasks,
    private readonly log: Log,
    private readonly settings: HubSettings,
  ) {}

  /** Of the latest change of any kind that the FleetCache has. */
  get revision(): number {
    return this.cursor?.revision ?? 0;
  }

  /** The time since the database was last read, which a jump of the clock does not upset. */
  get lagMs(): number {
    return performance.now() - this.readAt;
  }

  async onModuleInit(): Promise<void> {
    await this.catchUp();
    this.tasks.every(POLL_MS, ACTIVITY, () => this.catchUp());
    if (this.settings.role !== 'worker') await this.store.engine.listen(() => void this.wake());
  }

  /** Resolves once the FleetCache has everything that was committed before the call. Calls share reads. */
  catchUp(): Promise<void> {
    if (!this.next) {
      this.next = this.running.then(() => {
        this.next = undefined;
        return this.read();
      });
      this.running = this.next.catch(() => {});
    }
    return this.next;
  }

  tryCatchUp(): Promise<void> {
    return ifPrompt(this.catchUp());
  }

  private async wake(): Promise<void> {
    if (this.isWaking) return;
    this.isWaking = true;
    await this.running;
    await sleep(Math.max(0, BATCH_MS - this.lagMs));
    this.isWaking = false;
    await this.log.attempt(ACTIVITY, () => this.catchUp());
  }

  private async read(): Promise<void> {
    // A worker needs tokens, for /metrics, and nothing else.
    const scope = this.settings.role === 'worker' ? 'tokens' : 'everything';
    const plans = new Map<ClusterRecord, { replica: ClusterReplica; catchUp: CatchUp }>();
    const { changes, deltas } = await this.store.changes.read(this.cursor, scope, (record) => {
      const replica = this.fleet.sameClusterAs(record)?.replica ?? new ClusterReplica('api');
      const catchUp = replica.catchUp(record.logs ?? { held: {} }, MAX_BYTES_IN_PLACE);
      plans.set(record, { replica, catchUp });
      return catchUp.ranges;
    });
    this.readAt = performance.now();

    const slice = new TimeSlice();
    const updates = new Map<ClusterRecord, ReplicaUpdate>();
    for (const [record, plan] of plans) updates.set(record, await this.prepare(record, plan, deltas, slice));
    const parts = splitChanges(
      changes,
      (record) => plans.get(record)!.catchUp.bytesInPlace,
      MAX_BYTES_IN_PLACE,
    );
    for (const [index, part] of parts.entries()) {
      if (index > 0) await slice.next();
      if (index === parts.length - 1) this.cursor = changes.cursor;
      this.fleet.apply(part, (record) => updates.get(record)!);
    }
  }

  private async prepare(
    { id, name }: ClusterRecord,
    { replica, catchUp }: { replica: ClusterReplica; catchUp: CatchUp },
    deltas: FetchedDeltas,
    slice: TimeSlice,
  ): Promise<ReplicaUpdate> {
    try {
      return { replica, commit: await catchUp.prepare((range) => deltas.lines(range), slice.pause) };
    } catch (error) {
      if (!(error instanceof DamagedLog)) throw error;
      // One cluster's damage must not stop the others. It is served without contents until the section comes again.
      this.log.logger.error({ cluster: name, error: error.message }, 'asking for a section again');
      await this.store.deltas.markDamaged(id, error.log);
      return { replica: new ClusterReplica('api') };
    }
  }
}
