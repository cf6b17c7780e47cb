import { Injectable } from '@nestjs/common';
import { Counter, Gauge, Histogram, Registry } from 'prom-client';

const JOB_RESULTS = ['revised', 'unchanged', 'outdated', 'idle', 'failed'] as const;
export type JobResult = (typeof JOB_RESULTS)[number];

export const SECONDS = [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 10, 60];

/** What this process has done. */
@Injectable()
export class HubMetrics {
  readonly registry = new Registry();

  readonly snapshots = new Counter({
    name: 'fleetgauge_snapshots_total',
    help: 'Valid snapshots, by what became of them.',
    labelNames: ['result'],
    registers: [this.registry],
  });

  readonly jobs = new Counter({
    name: 'fleetgauge_jobs_total',
    help: 'Summary jobs by result. "unchanged" is a summary write that was skipped for equal content.',
    labelNames: ['result'],
    registers: [this.registry],
  });

  readonly jobSeconds = new Histogram({
    name: 'fleetgauge_job_duration_seconds',
    help: 'Time taken by a summary job.',
    buckets: SECONDS,
    registers: [this.registry],
  });

  readonly lagSeconds = new Histogram({
    name: 'fleetgauge_queue_lag_seconds',
    help: "Time from a snapshot's arrival to its summary.",
    buckets: SECONDS,
    registers: [this.registry],
  });

  readonly requestSeconds = new Histogram({
    name: 'fleetgauge_http_request_duration_seconds',
    help: 'Time taken to answer a request.',
    labelNames: ['method', 'route', 'code'],
    buckets: SECONDS,
    registers: [this.registry],
  });

  readonly watchers = new Gauge({
    name: 'fleetgauge_watchers',
    help: 'Open watches.',
    registers: [this.registry],
  });

  constructor() {
    for (const result of ['accepted', 'ignored', 'resend']) this.snapshots.inc({ result }, 0);
    for (const result of JOB_RESULTS) this.jobs.inc({ result }, 0);
  }
}
