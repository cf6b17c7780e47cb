import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { collectDefaultMetrics, Gauge } from 'prom-client';
import { SummaryQueue } from '#queue/summary-queue.js';
import { PeriodicTasks } from '../periodic-tasks.js';
import { CacheSync } from '../fleet/cache-sync.js';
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
      collect: (): void => databaseLag.set((Date.now() - this.sync.caughtUpAt) / 1000),
    });

    // Polled, so that a scrape never waits for a queue that hangs.
    const up = new Gauge({ name: 'fleetgauge_queue_up', help: '1 while the queue answers.', registers });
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
