import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { collectDefaultMetrics, Gauge } from 'prom-client';
import { SummaryQueue } from '#queue/summary-queue.js';
import { PeriodicTasks } from '../periodic-tasks.js';
import { CacheSync } from '../fleet/cache-sync.js';
import { HealthChecks } from '../health/health-checks.js';
import { HubSettings } from '../settings.js';
import { HubMetrics } from './hub-metrics.js';

const QUEUE_POLL_MS = 5000;

/** Measures what the features do not count themselves: HTTP, the queue, the database and the process. */
@Injectable()
export class HealthMetrics implements OnModuleInit {
  constructor(
    private readonly metrics: HubMetrics,
    private readonly queue: SummaryQueue,
    private readonly sync: CacheSync,
    private readonly checks: HealthChecks,
    private readonly tasks: PeriodicTasks,
    private readonly http: HttpAdapterHost,
    private readonly settings: HubSettings,
  ) {}

  async onModuleInit(): Promise<void> {
    const { registry, requestSeconds } = this.metrics;
    const registers = [registry];
    collectDefaultMetrics({ register: registry });
    const info = new Gauge({
      name: 'fleetgauge_hub_info',
      help: 'Always 1.',
      labelNames: ['role'],
      registers,
    });
    info.set({ role: this.settings.role }, 1);

    this.http.httpAdapter.getInstance<FastifyInstance>().addHook('onResponse', (request, reply, done) => {
      const labels = {
        method: request.method,
        route: request.routeOptions.url ?? 'none',
        code: reply.statusCode,
      };
      requestSeconds.observe(labels, reply.elapsedTime / 1000);
      done();
    });

    const databaseLag = new Gauge({
      name: 'fleetgauge_database_lag_seconds',
      help: 'Time since this process last read the database.',
      registers,
      collect: (): void => databaseLag.set(this.sync.lagMs / 1000),
    });

    const writable = new Gauge({
      name: 'fleetgauge_database_writable',
      help: '0 if Postgres has lately refused a write, as it does when it is full or read-only.',
      registers,
      collect: (): void => writable.set(this.checks.failures().writes ? 0 : 1),
    });
    const backlogAge = new Gauge({
      name: 'fleetgauge_backlog_age_seconds',
      help: 'How long the oldest accepted snapshot has waited for its summary.',
      registers,
      collect: (): void => backlogAge.set(this.checks.backlogAge.milliseconds / 1000),
    });

    // Polled, so that a scrape never waits for a queue that hangs.
    const up = new Gauge({ name: 'fleetgauge_queue_up', help: '1 while the queue takes jobs.', registers });
    const jobs = new Gauge({
      name: 'fleetgauge_queue_jobs',
      help: 'Jobs in the queue.',
      labelNames: ['state'],
      registers,
    });
    const poll = async (): Promise<void> => {
      const counts = await this.queue.counts().catch(() => undefined);
      up.set(counts ? 1 : 0);
      jobs.reset();
      for (const [state, count] of Object.entries(counts ?? {})) jobs.set({ state }, count);
    };
    await poll();
    this.tasks.every(QUEUE_POLL_MS, 'measuring the queue', poll);
  }
}
