import type { Condition } from './conditions.js';
import type { Summary } from './summary.js';

export interface HistoryFigures {
  nodeCount?: number;
  /** Positional, since there are a thousand samples for each cluster. */
  resources?: Record<
    string,
    [
      total: string,
      allocatable: string,
      requested: string,
      available: string,
      schedulable: string,
      pending: string,
    ]
  >;
}

export type HistoryEvent = Omit<Condition, 'lastTransitionTime'>;

const MINUTE = 60_000;

/** Samples older than `afterMs` are merged into periods of `periodMs`. */
export const HISTORY_TIERS = [
  { afterMs: 0, periodMs: MINUTE },
  { afterMs: 3 * 60 * MINUTE, periodMs: 10 * MINUTE },
  { afterMs: 48 * 60 * MINUTE, periodMs: 60 * MINUTE },
] as const;

export interface HistoryEntry {
  sample: { time: number; figures: HistoryFigures; stale: boolean };
  events: HistoryEvent[];
}

/** What a new summary adds to the cluster's history. */
export function historyEntry(before: Summary | undefined, after: Summary, now: number): HistoryEntry {
  const resources = Object.entries(after.resources ?? {}).map(
    ([name, { total, allocatable, requested, available, schedulable, pending }]) =>
      [name, [total, allocatable, requested, available, schedulable, pending]] as const,
  );
  return {
    sample: {
      time: now - (now % HISTORY_TIERS[0].periodMs),
      figures: {
        nodeCount: after.nodeCounts?.all,
        resources: after.resources && (Object.fromEntries(resources) as HistoryFigures['resources']),
      },
      stale: after.stale.includes('table') || after.stale.includes('nodes'),
    },
    events: after.conditions
      .filter(({ type, status, reason }) => {
        const old = before?.conditions.find((condition) => condition.type === type);
        return old?.status !== status || old.reason !== reason;
      })
      .map(({ lastTransitionTime, ...event }) => event),
  };
}
