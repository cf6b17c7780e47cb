import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import type { EventList, FleetHistory, History } from '#contracts/history.js';
import { redactedCondition } from '#domain/access/redaction.js';
import { FleetHistory as FleetSums } from '#domain/history/fleet-history.js';
import { worstOf } from '#domain/history/peaks.js';
import { HISTORY_TIERS, resourcesOf, type Sample, sampleOf } from '#domain/history/sample.js';
import type { ClusterFilter } from '#domain/selection/cluster-filter.js';
import { Store } from '#store/store.js';
import { ClusterListService } from '../clusters/cluster-list.service.js';
import type { CachedCluster } from '../fleet/cached-cluster.js';
import type { FleetView } from '../scope/fleet-view.js';
import { listAnswer, type LongAnswer } from '../http/answers.js';
import { HubSettings } from '../settings.js';
import { TimeSlice } from '../time-slice.js';

const MAX_HISTORY_BYTES = 16 * 1024 * 1024;
const MAX_FLEET_STEPS = 60;

/** History is too large to keep in memory, so unlike other reads it needs the database. */
@Injectable()
export class HistoryService {
  /** The sums of a fleet make a query for each cluster. Together they take one connection, and leave the rest to snapshots. */
  private readonly inLine = pLimit(1);

  constructor(
    private readonly store: Store,
    private readonly clusters: ClusterListService,
    private readonly settings: HubSettings,
  ) {}

  samples(fleet: FleetView, name: string, since?: number): LongAnswer {
    const cluster = fleet.get(name);
    return listAnswer({
      items: withLapse(this.store.history.samples(cluster.record.id, this.start(since)), cluster),
      json: (sample) => JSON.stringify(describeSample(sample)),
      maxBytes: MAX_HISTORY_BYTES,
      advice: ({ time }) => `Ask with since=${time.toISOString()} for the later ones.`,
    });
  }

  async events(fleet: FleetView, cluster: string, since?: number): Promise<EventList> {
    const events = await this.store.history.events(fleet.get(cluster).record.id, this.start(since));
    return {
      items: events.map(({ time, event }) => ({
        time: time.toISOString(),
        ...(fleet.namespaces ? redactedCondition(event) : event),
      })),
    };
  }

  async ofFleet(fleet: FleetView, filter: ClusterFilter, since?: number): Promise<FleetHistory> {
    const { clusters, warnings } = await this.clusters.select(fleet, filter);
    const [now, slice] = [Date.now(), new TimeSlice()];
    const oldest = clusters.reduce((least, { record }) => Math.min(least, record.createdAt.getTime()), now);
    const from = Math.min(now, Math.max(oldest, this.start(since).getTime()));
    const stepMs = stepFor(now - from);
    const sums = new FleetSums(from - (from % stepMs), stepMs, now);
    for (const cluster of clusters) {
      const stored = await this.inLine(() =>
        this.store.history.lastOfEachStep(cluster.record.id, new Date(sums.start), stepMs),
      );
      const samples: Sample[] = [];
      for await (const sample of withLapse(stored, cluster)) samples.push(sample);
      sums.add(samples);
      await slice.pause();
    }
    if (sums.isIncomplete) warnings.push('There are too many kinds of GPU, so some are left out.');
    return { stepSeconds: stepMs / 1000, items: sums.samples(), ...(warnings.length > 0 && { warnings }) };
  }

  private start(since = 0): Date {
    return new Date(Math.max(since, Date.now() - this.settings.historyRetentionMs));
  }
}

/** A multiple of the period of the oldest samples, so that no sample lies across two steps. */
function stepFor(spanMs: number): number {
  const { periodMs } = HISTORY_TIERS.findLast(({ afterMs }) => spanMs >= afterMs)!;
  return periodMs * Math.max(1, Math.round(spanMs / MAX_FLEET_STEPS / periodMs));
}

/** A worker records a lapse of the hub only once it is over. One that still lasts is added here. */
async function* withLapse(
  samples: AsyncIterable<Sample> | Sample[],
  cluster: CachedCluster,
): AsyncGenerator<Sample, void, undefined> {
  let last: Sample | undefined;
  for await (const sample of samples) {
    if (last) yield last;
    last = sample;
  }
  if (!last) return;
  const { summary } = cluster.record;
  const now = Date.now();
  if (!summary || !cluster.isOverdue(now)) return yield last;
  const lapsed = sampleOf(
    summary,
    Math.min(now, cluster.observationTimes.heartbeat! + cluster.staleAfterMs),
    true,
  );
  yield* lapsed.time > last.time ? [last, lapsed] : [{ ...last, stale: true, wasStale: true }];
}

function describeSample({ time, figures, peaks, stale, wasStale }: Sample): History['items'][number] {
  const end = { ...figures, resources: resourcesOf(figures) };
  return { time: time.toISOString(), ...end, worst: worstOf(peaks, end), stale, wasStale };
}
