import type { FleetHistory, History } from '#contracts/history.js';
import { HISTORY_TIERS } from '#domain/history/sample.js';
import type { Resources } from '../figures/gauges.js';
import { counted, grouped } from '../figures/words.js';

/** A stretch of time over which the figures stood still. */
export interface Period {
  start: number;
  end: number;
  resources: Resources;
  stale: boolean;
  /** Its figures are the worst that it had, which may have lasted only a moment. */
  isWorst?: boolean;
  /** Its figures are those of its last moment, and a peak before that is not known. */
  isSampled?: boolean;
  note?: string;
}

type Sample = History['items'][number];

/** Each sample holds until the next. Time before the first is left out, since nothing is known of it. */
export function periodsOf(samples: Sample[], since: number, now: number): Period[] {
  const periods = samples.flatMap((sample, index): Period[] => {
    const { time, stale, wasStale, worst } = sample;
    const start = Date.parse(time);
    const next = samples[index + 1];
    const after = { start, end: next ? Date.parse(next.time) : now, resources: resourcesOf(sample), stale };
    if (!worst && (stale || !wasStale)) return [after];
    // What was worse was so within this sample's own period, and not from then to the next sample.
    const { periodMs } = HISTORY_TIERS.findLast(({ afterMs }) => now - start >= afterMs) ?? HISTORY_TIERS[0];
    const end = Math.min(after.end, start + periodMs, now - 1);
    return [
      { start, end, resources: resourcesOf(sample, worst), stale: wasStale, isWorst: !!worst },
      { ...after, start: end },
    ];
  });
  return within(periods, since);
}

/** A step is hatched if most of its clusters were stale, as they all are while the hub is down. */
export function fleetPeriodsOf({ items, stepSeconds }: FleetHistory, since: number, now: number): Period[] {
  const periods = items.map(({ time, resources, clusterCount, staleClusterCount }): Period => {
    const start = Date.parse(time);
    const clusters = counted(clusterCount, 'cluster');
    return {
      start,
      end: Math.min(now, start + stepSeconds * 1000),
      resources,
      isSampled: true,
      stale: staleClusterCount > clusterCount / 2,
      note:
        staleClusterCount > 0
          ? `${grouped(staleClusterCount)} of ${grouped(clusterCount)} were stale`
          : clusters,
    };
  });
  return within(periods, since);
}

function within(periods: Period[], since: number): Period[] {
  return periods
    .map((period) => ({ ...period, start: Math.max(period.start, since) }))
    .filter(({ start, end }) => end > start);
}

/** With the nodes as one more resource, so that one chart draws them all. */
function resourcesOf({ resources, nodeCount, readyNodeCount }: Sample, worst?: Sample['worst']): Resources {
  const all: Resources = { ...resources };
  // The amounts that are compared with each other must be of one moment.
  for (const [name, { fullest, schedulable }] of Object.entries(worst?.resources ?? {}))
    all[name] = { ...all[name], ...fullest, ...(schedulable && { schedulable }) };
  const nodes = worst?.mostDown ?? { nodeCount, readyNodeCount };
  if (nodes.readyNodeCount !== undefined)
    all.nodes = { allocatable: String(nodes.nodeCount), requested: String(nodes.readyNodeCount) };
  return all;
}
