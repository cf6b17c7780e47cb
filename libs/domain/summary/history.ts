import type { Condition } from './conditions.js';
import { STORED_FIGURES, type ClusterFigures } from './resource-figures.js';
import type { Summary } from './summary.js';

export interface HistoryFigures {
  nodeCount?: number;
  /** In the order of STORED_FIGURES, without names, since there are a thousand samples for each cluster. */
  resources: Record<string, string[]>;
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
    ([name, figures]) =>
      [
        name,
        STORED_FIGURES.map((figure) => figures[figure]).filter((amount) => amount !== undefined),
      ] as const,
  );
  return {
    sample: {
      time: now - (now % HISTORY_TIERS[0].periodMs),
      figures: {
        nodeCount: after.nodeCounts?.all,
        resources: Object.fromEntries(resources),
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

export function resourcesOf({ resources }: HistoryFigures): Record<string, ClusterFigures> {
  return Object.fromEntries(
    Object.entries(resources).map(([name, amounts]) => [
      name,
      Object.fromEntries(STORED_FIGURES.map((figure, index) => [figure, amounts[index]])) as ClusterFigures,
    ]),
  );
}
