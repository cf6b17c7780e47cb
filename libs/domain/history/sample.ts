import { type ClusterFigures, STORED_FIGURES } from '../summary/resource-figures.js';
import type { Summary } from '../summary/summary.js';
import type { Peaks } from './peaks.js';

export interface HistoryFigures {
  nodeCount?: number;
  /** Absent before stored format 4. */
  readyNodeCount?: number;
  /** In the order of STORED_FIGURES, without names, since there are a thousand samples for each cluster. */
  resources: Record<string, string[]>;
}

/** How a cluster stood at the end of the period that starts at `time`. It holds until the next sample. */
export interface Sample {
  time: Date;
  figures: HistoryFigures;
  stale: boolean;
  wasStale: boolean;
  peaks: Peaks | null;
}

const MINUTE = 60_000;

/** Samples older than `afterMs` are merged into periods of `periodMs`. */
export const HISTORY_TIERS = [
  { afterMs: 0, periodMs: MINUTE },
  { afterMs: 3 * 60 * MINUTE, periodMs: 10 * MINUTE },
  { afterMs: 48 * 60 * MINUTE, periodMs: 60 * MINUTE },
] as const;

export function sampleOf({ resources = {}, nodeCounts }: Summary, time: number, stale: boolean): Sample {
  const amounts = Object.entries(resources).map(
    ([name, figures]) =>
      [
        name,
        STORED_FIGURES.map((figure) => figures[figure]).filter((amount) => amount !== undefined),
      ] as const,
  );
  return {
    time: new Date(time - (time % HISTORY_TIERS[0].periodMs)),
    figures: {
      nodeCount: nodeCounts?.all,
      readyNodeCount: nodeCounts?.ready,
      resources: Object.fromEntries(amounts),
    },
    stale,
    wasStale: stale,
    peaks: null,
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
