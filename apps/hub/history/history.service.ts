import { Injectable } from '@nestjs/common';
import type { EventList, History } from '#contracts/history.js';
import { resourcesOf } from '#domain/summary/history.js';
import { Store } from '#store/store.js';
import { FleetCache } from '../fleet/fleet-cache.js';
import { HubSettings } from '../settings.js';

/** History is too large to keep in memory, so unlike other reads it needs the database. */
@Injectable()
export class HistoryService {
  constructor(
    private readonly store: Store,
    private readonly fleet: FleetCache,
    private readonly settings: HubSettings,
  ) {}

  async samples(cluster: string, since?: number): Promise<History> {
    const samples = await this.store.history.samples(this.fleet.get(cluster).record.id, this.start(since));
    return {
      items: samples.map(({ time, figures, stale, wasStale }) => ({
        time: time.toISOString(),
        nodeCount: figures.nodeCount,
        resources: resourcesOf(figures),
        stale,
        wasStale,
      })),
    };
  }

  async events(cluster: string, since?: number): Promise<EventList> {
    const events = await this.store.history.events(this.fleet.get(cluster).record.id, this.start(since));
    return { items: events.map(({ time, event }) => ({ time: time.toISOString(), ...event })) };
  }

  private start(since = 0): Date {
    return new Date(Math.max(since, Date.now() - this.settings.historyRetentionMs));
  }
}
