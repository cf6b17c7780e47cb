import { type BeforeApplicationShutdown, Injectable, type OnModuleInit } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { ClusterFilter } from '#domain/selection/cluster-filter.js';
import { Access, type Caller } from '../auth/access.js';
import { PeriodicTasks } from '../periodic-tasks.js';
import { FleetCache } from '../fleet/fleet-cache.js';
import { CacheSync } from '../fleet/cache-sync.js';
import { HttpProblem } from '../http/problem.js';
import { HubMetrics } from '../metrics/hub-metrics.js';
import { Watcher } from './watcher.js';

const MAX_WATCHERS = 2000;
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

  constructor(
    private readonly fleet: FleetCache,
    private readonly sync: CacheSync,
    private readonly access: Access,
    private readonly tasks: PeriodicTasks,
    private readonly metrics: HubMetrics,
  ) {}

  onModuleInit(): void {
    // After a whole reload the removals in between are unknown. A client that comes back is told if it must list.
    this.fleet.events.on('applied', ({ isWhole }) =>
      this.each((watcher) => (isWhole ? watcher.close() : watcher.flush())),
    );
    this.tasks.every(TICK_MS, 'tending watches', () => this.each((watcher) => watcher.tick(Date.now())));
  }

  beforeApplicationShutdown(): void {
    this.each((watcher) => watcher.close());
  }

  async open(filter: ClusterFilter, since: number | undefined, reply: FastifyReply): Promise<void> {
    if (this.watchers.size >= MAX_WATCHERS) {
      throw new HttpProblem(503, `this process already serves ${MAX_WATCHERS} watches`, {
        retryAfterSeconds: 5,
      });
    }
    if (since !== undefined) {
      // The revision may come from another API process, which was a moment ahead.
      if (since > this.sync.revision) await this.sync.catchUp();
      if (since < this.fleet.horizon || since > this.sync.revision) {
        throw new HttpProblem(410, `cannot resume from revision ${since}: list the clusters again`);
      }
    }
    const { raw, request } = reply.hijack();
    if (raw.closed) return;
    const watcher = new Watcher(this.fleet, filter, raw.writeHead(200, HEADERS), since);
    this.metrics.watchers.set(this.watchers.set(watcher, request.caller).size);
    raw.once('close', () => {
      this.watchers.delete(watcher);
      this.metrics.watchers.set(this.watchers.size);
    });
  }

  private each(step: (watcher: Watcher) => void): void {
    for (const [watcher, caller] of this.watchers) {
      if (this.access.isValid(caller)) step(watcher);
      else watcher.close();
    }
  }
}
