import type { History } from '#contracts/history.js';
import { HISTORY_TIERS } from '#domain/summary/history.js';
import type { Resources } from '../figures/gauges.js';

/** A stretch of time over which the figures stood still. */
export interface Period {
  start: number;
  end: number;
  resources: Resources;
  stale: boolean;
}

/** Each sample holds until the next. Time before the first is left out, since nothing is known of it. */
export function periodsOf(samples: History['items'], since: number, now: number): Period[] {
  return samples
    .flatMap(({ time, resources, stale, wasStale }, index): Period[] => {
      const start = Date.parse(time);
      const next = samples[index + 1];
      const end = next ? Date.parse(next.time) : now;
      if (stale || !wasStale) return [{ start, end, resources, stale }];
      // The cluster recovered within this sample's period, so the time from then to the next sample is not stale.
      const { periodMs } =
        HISTORY_TIERS.findLast(({ afterMs }) => now - start >= afterMs) ?? HISTORY_TIERS[0];
      const recovered = Math.min(end, start + periodMs);
      return [
        { start, end: recovered, resources, stale: true },
        { start: recovered, end, resources, stale: false },
      ];
    })
    .map((period) => ({ ...period, start: Math.max(period.start, since) }))
    .filter(({ start, end }) => end > start);
}
