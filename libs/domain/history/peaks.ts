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
const MOST_DOWN = 'mostDown';
const FULLEST = 'fullest';

// The most requested and the least allocatable may be of different moments, and their ratio then never held. So two
// figures of one moment are also kept as one number: how bad the moment was, and below that the digits of each.
const PART = 10n ** 40n;
const packed = (badness: bigint, first: bigint, second: bigint): bigint =>
  (badness * PART + first) * PART + second;
const badnessIn = (moment: bigint): bigint => moment / PART / PART;
const unpacked = (moment: bigint): [bigint, bigint] => [(moment / PART) % PART, moment % PART];

/**
 * Each value times its sign, so that Postgres merges two periods by taking the greater of each. A key is a figure and
 * a resource as JSON, such as `["requested","cpu"]`, since jsonb refuses some characters that are not escaped.
 */
export type Peaks = Record<string, string>;

export interface Worst {
  readyNodeCount?: number;
  /** The moment at which most nodes were not Ready. */
  mostDown?: { nodeCount: number; readyNodeCount: number };
  resources: Record<
    string,
    Partial<Record<Watched, Quantity>> & { fullest?: Record<'requested' | 'allocatable', Quantity> }
  >;
}

function fullness(resources: Record<string, ClusterFigures>, resource: string): bigint {
  const { requested = '0', allocatable = '0' } = own(resources, resource) ?? {};
  const [taken, all] = [parseFormatted(requested), parseFormatted(allocatable)];
  return packed(all > 0n ? (10_000n * taken) / all : 0n, taken, all);
}

const outage = (all = 0, ready = all): bigint => packed(BigInt(all - ready), BigInt(all), BigInt(ready));

/** A resource that no node offers counts as none. */
function badness(resources: Record<string, ClusterFigures>, resource: string, figure: Watched): bigint {
  return SIGNS[figure] * parseFormatted(own(resources, resource)?.[figure] ?? '0');
}

export function peaksLeft(before: Figures, after: Figures): Peaks | null {
  const peaks: Peaks = {};
  const [wereReady, areReady] = [before.nodeCounts?.ready ?? Infinity, after.nodeCounts?.ready ?? 0];
  if (wereReady < areReady) peaks[READY_NODES] = String(-wereReady);
  const leave = (key: string, old: bigint, next: bigint): void => {
    if (badnessIn(old) > badnessIn(next)) peaks[key] = String(old);
  };
  const outageOf = ({ nodeCounts }: Figures): bigint => outage(nodeCounts?.all, nodeCounts?.ready);
  leave(MOST_DOWN, outageOf(before), outageOf(after));
  if (before.resources && after.resources) {
    for (const resource of Object.keys({ ...before.resources, ...after.resources })) {
      leave(
        JSON.stringify([FULLEST, resource]),
        fullness(before.resources, resource),
        fullness(after.resources, resource),
      );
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
  end: { nodeCount?: number; readyNodeCount?: number; resources: Record<string, ClusterFigures> },
): Worst | undefined {
  const { [READY_NODES]: negatedReady, [MOST_DOWN]: down = '0', ...ofResources } = peaks ?? {};
  const resources = new Map<string, Worst['resources'][string]>();
  for (const [key, text] of Object.entries(ofResources)) {
    const [figure, resource] = JSON.parse(key) as [Watched | typeof FULLEST, string];
    const peak = BigInt(text);
    if (figure === FULLEST) {
      if (badnessIn(peak) <= badnessIn(fullness(end.resources, resource))) continue;
      const [requested, allocatable] = unpacked(peak).map((amount) => formatAmount(resource, amount)) as [
        Quantity,
        Quantity,
      ];
      resources.set(resource, { ...resources.get(resource), fullest: { requested, allocatable } });
    } else if (peak > badness(end.resources, resource, figure))
      resources.set(resource, {
        ...resources.get(resource),
        [figure]: formatAmount(resource, SIGNS[figure] * peak),
      });
  }
  const ready = Math.abs(Number(negatedReady));
  const readyNodeCount = ready < (end.readyNodeCount ?? 0) ? ready : undefined;
  const [all, wereReady] = unpacked(BigInt(down));
  const wasWorse = badnessIn(BigInt(down)) > badnessIn(outage(end.nodeCount, end.readyNodeCount));
  const mostDown = wasWorse ? { nodeCount: Number(all), readyNodeCount: Number(wereReady) } : undefined;
  if (resources.size === 0 && readyNodeCount === undefined && !mostDown) return undefined;
  return { readyNodeCount, mostDown, resources: Object.fromEntries(resources) };
}
