import { Injectable } from '@nestjs/common';
import type { EventList, History } from '#contracts/history.js';
import { resourcesOf } from '#domain/summary/history.js';
import type { SampleRecord } from '#store/repositories/history.js';
import { Store } from '#store/store.js';
import { FleetCache } from '../fleet/fleet-cache.js';
import { listAnswer, type LongAnswer } from '../http/answers.js';
import { HubSettings } from '../settings.js';

const MAX_HISTORY_BYTES = 16 * 1024 * 1024;

/** History is too large to keep in memory, so unlike other reads it needs the database. */
@Injectable()
export class HistoryService {
  constructor(
    private readonly store: Store,
    private readonly fleet: FleetCache,
    private readonly settings: HubSettings,
  ) {}

  samples(cluster: string, since?: number): LongAnswer {
    return listAnswer({
      items: this.store.history.samples(this.fleet.get(cluster).record.id, this.start(since)),
      json: (sample) => JSON.stringify(describeSample(sample)),
      maxBytes: MAX_HISTORY_BYTES,
      advice: ({ time }) => `Ask with since=${time.toISOString()} for the later ones.`,
    });
  }

  async events(cluster: string, since?: number): Promise<EventList> {
    const events = await this.store.history.events(this.fleet.get(cluster).record.id, this.start(since));
    return { items: events.map(({ time, event }) => ({ time: time.toISOString(), ...event })) };
  }

  private start(since = 0): Date {
    return new Date(Math.max(since, Date.now() - this.settings.historyRetentionMs));
  }
}

function describeSample({ time, figures, stale, wasStale }: SampleRecord): History['items'][number] {
  const { nodeCount } = figures;
  return { time: time.toISOString(), nodeCount, resources: resourcesOf(figures), stale, wasStale };
}
