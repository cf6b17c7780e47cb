import type { Condition } from '../summary/conditions.js';
import type { Summary } from '../summary/summary.js';
import { peaksLeft } from './peaks.js';
import { type Sample, sampleOf } from './sample.js';

export type HistoryEvent = Omit<Condition, 'lastTransitionTime'>;

/** What one write of a summary adds to a cluster's history. */
export interface HistoryEntry {
  /** Each of another period. */
  samples: Sample[];
  events: { time: Date; event: HistoryEvent }[];
}

/** A time until now in which the figures were stale, and no worker recorded that. */
export interface Lapse {
  since: number;
  /** False if the agent may be all that was away. */
  isOfHub: boolean;
}

const HUB_UNAVAILABLE: HistoryEvent = {
  type: 'Ready',
  status: 'Unknown',
  reason: 'HubUnavailable',
  message: 'The hub was down or behind, and processed no snapshot.',
};

export function historyEntry(
  before: Summary | undefined,
  after: Summary,
  { now, isOverdue, lapse }: { now: number; isOverdue: boolean; lapse?: Lapse },
): HistoryEntry {
  const stale = isOverdue || after.stale.includes('table') || after.stale.includes('nodes');
  const sample = { ...sampleOf(after, now, stale), peaks: before ? peaksLeft(before, after) : null };
  const entry: HistoryEntry = { samples: [sample], events: [] };
  let known: HistoryEvent[] = before?.conditions ?? [];

  if (before && lapse) {
    const lapsed = sampleOf(before, lapse.since, true);
    sample.wasStale = true;
    if (lapsed.time < sample.time) entry.samples.unshift(lapsed);
    if (lapse.isOfHub) {
      entry.events.push({ time: new Date(lapse.since), event: HUB_UNAVAILABLE });
      known = [HUB_UNAVAILABLE, ...known];
    }
  }
  for (const { type, status, reason, message } of after.conditions) {
    const old = known.find((condition) => condition.type === type);
    if (old?.status !== status || old.reason !== reason)
      entry.events.push({ time: new Date(now), event: { type, status, reason, message } });
  }
  return entry;
}
