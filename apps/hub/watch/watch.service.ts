import { type BeforeApplicationShutdown, Injectable, type OnModuleInit } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { ClusterFilter } from '#domain/selection/cluster-filter.js';
import { Access } from '../auth/access.js';
import type { Caller } from '../auth/caller.js';
import { PeriodicTasks } from '../periodic-tasks.js';
import { FleetCache } from '../fleet/fleet-cache.js';
import { CacheSync } from '../fleet/cache-sync.js';
import { HttpProblem } from '../http/problem.js';
import { onRequestEnd } from '../http/request-end.js';
import { SharedLimit } from '../http/shared-limit.js';
import { unknownParameterWarnings, warningHeader } from '../http/unknown-parameters.js';
import { Log } from '../log.js';
import { HubMetrics } from '../metrics/hub-metrics.js';
import { TimeSlice } from '../time-slice.js';
import { AgeTracker } from './age-tracker.js';
import { Watcher } from './watcher.js';

const TICK_MS = 1000;

const HEADERS = {
  'content-type': 'text/event-stream',
  'cache-control': 'no-cache',
  connection: 'close',
  // Tells nginx not to hold events back.
  'x-accel-buffering': 'no',
};

@Injectable()
export class WatchService implements OnModuleInit, BeforeApplicationShutdown {
  private readonly watchers = new Map<Watcher, Caller>();
  private readonly ages = new AgeTracker();
  private readonly limit = new SharedLimit({
    what: 'open watches',
    total: 2000,
    share: 1000,
    assured: 2,
    retryAfterSeconds: 5,
  });
  private isFlushing = false;
  private hasChanges = false;

  constructor(
    private readonly fleet: FleetCache,
    private readonly sync: CacheSync,
    private readonly access: Access,
    private readonly tasks: PeriodicTasks,
    private readonly metrics: HubMetrics,
    private readonly log: Log,
  ) {}

  onModuleInit(): void {
    this.fleet.events.on('applied', ({ isWhole }) => {
      // After a whole reload the removals in between are unknown. A client that comes back is told if it must list.
      if (isWhole) this.closeAll();
      else void this.log.attempt('sending changes to watches', () => this.flushAll());
    });
    this.tasks.every(TICK_MS, 'tending watches', () => this.tickAll());
  }

  beforeApplicationShutdown(): void {
    this.closeAll();
  }

  async open(filter: ClusterFilter, since: number | undefined, reply: FastifyReply): Promise<void> {
    const { caller, fleet } = reply.request;
    this.limit.take(caller.id);
    onRequestEnd(reply, () => this.limit.release(caller.id));
    if (since !== undefined) {
      // The revision may come from another API process, which was a moment ahead.
      if (since > this.sync.revision) await this.sync.catchUp();
      if (since < fleet.horizon || since > this.sync.revision) {
        throw new HttpProblem(410, `cannot resume from revision ${since}: list the clusters again`);
      }
    }
    const warnings = unknownParameterWarnings(reply.request);
    const { raw } = reply.hijack();
    raw.setHeader('warning', warnings.map(warningHeader)).writeHead(200, HEADERS);
    for (const warning of warnings) raw.write(`: warning: ${warning}\n\n`);

    const watcher = new Watcher(fleet, this.ages, filter, raw, since);
    this.metrics.watchers.set(this.watchers.set(watcher, caller).size);
    onRequestEnd(reply, () => {
      this.watchers.delete(watcher);
      this.metrics.watchers.set(this.watchers.size);
    });
  }

  private async flushAll(): Promise<void> {
    this.hasChanges = true;
    if (this.isFlushing) return;
    this.isFlushing = true;
    try {
      while (this.hasChanges) {
        this.hasChanges = false;
        await this.each((watcher) => watcher.flush());
      }
    } finally {
      this.isFlushing = false;
    }
  }

  private async tickAll(): Promise<void> {
    if (this.watchers.size === 0) return;
    const maxAges = [...this.watchers.keys()].flatMap(({ maxAge }) => maxAge ?? []);
    const changes = this.ages.advance(this.fleet.list(), maxAges, Date.now());
    await this.each((watcher) => watcher.tick(changes));
  }

  private closeAll(): void {
    for (const watcher of this.watchers.keys()) watcher.close();
  }

  private async each(step: (watcher: Watcher) => void): Promise<void> {
    const slice = new TimeSlice();
    for (const [watcher, caller] of this.watchers) {
      if (this.access.isValid(caller)) step(watcher);
      else watcher.close();
      if (slice.isOver) await slice.next();
    }
  }
}
