import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import type { NodeColumns } from '#domain/cluster/node-columns.js';
import { NodeSet } from '#domain/cluster/node-set.js';
import type { ClusterRecord, Cursor } from '#store/repositories/change-feed.js';
import { Store } from '#store/store.js';
import { PeriodicTasks } from '../periodic-tasks.js';
import { Log } from '../log.js';
import { HubSettings } from '../settings.js';
import { FleetCache } from './fleet-cache.js';

const POLL_MS = 1000;
/** Under a stream of commits, notifications are answered in batches this far apart. */
const BATCH_MS = 50;
const PATIENCE_MS = 1000;
const ACTIVITY = 'following the database';

/** Keeps the FleetCache in step with Postgres: woken by NOTIFY, and polling to be sure. */
@Injectable()
export class CacheSync implements OnModuleInit {
  /** When the FleetCache was last known to be up to date. */
  caughtUpAt = 0;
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

  /** For callers that can do without, and must not wait out a database outage. */
  async tryCatchUp(): Promise<void> {
    await Promise.race([this.catchUp().catch(() => {}), sleep(PATIENCE_MS, undefined, { ref: false })]);
  }

  private async wake(): Promise<void> {
    if (this.isWaking) return;
    this.isWaking = true;
    await this.running;
    await sleep(Math.max(0, this.caughtUpAt + BATCH_MS - Date.now()));
    this.isWaking = false;
    await this.log.attempt(ACTIVITY, () => this.catchUp());
  }

  private async read(): Promise<void> {
    // A worker needs tokens, for /metrics, and nothing else.
    const scope = this.settings.role === 'worker' ? 'tokens' : 'everything';
    const fetched = new Map<string, unknown>();
    const partOf = ({ name }: ClusterRecord, digest: string): unknown =>
      fetched.get(`${name}/${digest}`) ?? this.fleet.clusters.get(name)?.parts.get(digest);

    const changes = await this.store.changes.read(this.cursor, scope, {
      has: (cluster, digest) => partOf(cluster, digest) !== undefined,
      add({ name, digests }, digest, part) {
        const isNodes = digest === digests?.nodes || digest === digests?.tableNodes;
        fetched.set(`${name}/${digest}`, isNodes ? new NodeSet(part as NodeColumns) : part);
      },
    });
    this.cursor = changes.cursor;
    this.caughtUpAt = Date.now();
    this.fleet.apply(changes, partOf);
  }
}
