import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { Counter, Gauge } from 'prom-client';
import { PeriodicTasks } from '../periodic-tasks.js';
import { FleetCache } from '../fleet/fleet-cache.js';
import { CacheSync } from '../fleet/cache-sync.js';
import { HubMetrics } from '../metrics/hub-metrics.js';
import { HubSettings } from '../settings.js';
import type { ProfileExporter } from './exporter.js';

/** Runs the ClusterProfile export if it is asked for. Otherwise the hub loads no Kubernetes client. */
@Injectable()
export class ProfileExport implements OnModuleInit, OnApplicationShutdown {
  private exporter?: ProfileExporter;

  constructor(
    private readonly settings: HubSettings,
    private readonly fleet: FleetCache,
    private readonly sync: CacheSync,
    private readonly tasks: PeriodicTasks,
    private readonly metrics: HubMetrics,
  ) {}

  async onModuleInit(): Promise<void> {
    const settings = this.settings.profileExport;
    if (!settings) return;
    const registers = [this.metrics.registry];
    const up = new Gauge({
      name: 'fleetgauge_profile_export_up',
      help: '1 if the last round left every ClusterProfile up to date.',
      registers,
    });
    const writes = new Counter({
      name: 'fleetgauge_profile_writes_total',
      help: 'ClusterProfiles created, updated or deleted.',
      registers,
    });
    const { ProfileExporter } = await import('./exporter.js');
    const exporter = new ProfileExporter(settings, this.fleet, this.sync, () => writes.inc());
    this.exporter = exporter;
    this.tasks.every(settings.intervalMs, 'exporting ClusterProfiles', async () => {
      try {
        await exporter.reconcile();
        up.set(1);
      } catch (error) {
        up.set(0);
        throw error;
      }
    });
  }

  async onApplicationShutdown(): Promise<void> {
    await this.exporter?.close();
  }
}
