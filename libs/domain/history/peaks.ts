// A sample has the figures at the end of its period. So that a bad moment within it is not lost, a figure that gets
// better leaves the value that it had behind, as a peak.
import { formatAmount, parseFormatted, type Quantity } from '../kubernetes/quantity.js';
import { own } from '../lookup.js';
import type { ClusterFigures } from '../summary/resource-figures.js';
import type { Figures } from '../summary/summary.js';

/** 1 where more is worse, and -1 where less is. */
const SIGNS = { requested: 1n, pending: 1n, allocatable: -1n, schedulable: -1n };
type Watched = keyof typeof SIGNS;
const WATCHED = Object.keys(SIGNS) as Watched[];
const READY_NODES = 'readyNodes';

/**
 * Each value times its sign, so that Postgres merges two periods by taking the greater of each. A key is a figure and
 * a resource as JSON, such as `["requested","cpu"]`, since jsonb refuses some characters that are not escaped.
 */
export type Peaks = Record<string, string>;

export interface Worst {
  readyNodeCount?: number;
  resources: Record<string, Partial<Record<Watched, Quantity>>>;
}

/** A resource that no node offers counts as none. */
function badness(resources: Record<string, ClusterFigures>, resource: string, figure: Watched): bigint {
  return SIGNS[figure] * parseFormatted(own(resources, resource)?.[figure] ?? '0');
}

export function peaksLeft(before: Figures, after: Figures): Peaks | null {
  const peaks: Peaks = {};
  const [wereReady, areReady] = [before.nodeCounts?.ready ?? Infinity, after.nodeCounts?.ready ?? 0];
  if (wereReady < areReady) peaks[READY_NODES] = String(-wereReady);
  if (before.resources && after.resources) {
    for (const resource of Object.keys({ ...before.resources, ...after.resources })) {
      for (const figure of WATCHED) {
        const old = badness(before.resources, resource, figure);
        if (old > badness(after.resources, resource, figure))
          peaks[JSON.stringify([figure, resource])] = String(old);
      }
    }
  }
  return Object.keys(peaks).length > 0 ? peaks : null;
}

/** The peaks that are worse than how the period ended. Undefined if none is. */
export function worstOf(
  peaks: Peaks | null,
  end: { readyNodeCount?: number; resources: Record<string, ClusterFigures> },
): Worst | undefined {
  const { [READY_NODES]: negatedReady, ...ofResources } = peaks ?? {};
  const resources = new Map<string, Worst['resources'][string]>();
  for (const [key, text] of Object.entries(ofResources)) {
    const [figure, resource] = JSON.parse(key) as [Watched, string];
    const peak = BigInt(text);
    if (peak > badness(end.resources, resource, figure))
      resources.set(resource, {
        ...resources.get(resource),
        [figure]: formatAmount(resource, SIGNS[figure] * peak),
      });
  }
  const ready = Math.abs(Number(negatedReady));
  const readyNodeCount = ready < (end.readyNodeCount ?? 0) ? ready : undefined;
  if (resources.size === 0 && readyNodeCount === undefined) return undefined;
  return { readyNodeCount, resources: Object.fromEntries(resources) };
}
