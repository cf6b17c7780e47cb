import { formatAmount, parseFormatted, type Quantity } from '../kubernetes/quantity.js';
import { isGpu } from '../kubernetes/readable.js';
import { getOrCreate } from '../lookup.js';
import { sortedEntries } from '../ordering.js';
import { STORED_FIGURES } from '../summary/resource-figures.js';
import type { Sample } from './sample.js';

export const SUMMED_FIGURES = ['allocatable', 'requested', 'schedulable', 'pending'] as const;
const POSITIONS = SUMMED_FIGURES.map((figure) => STORED_FIGURES.indexOf(figure));
const MAX_RESOURCES = 32;

export interface FleetSample {
  time: string;
  clusterCount: number;
  staleClusterCount: number;
  resources: Record<string, Record<(typeof SUMMED_FIGURES)[number], Quantity>>;
}

interface Step {
  clusterCount: number;
  staleClusterCount: number;
  sums: Map<string, bigint[]>;
}

/** Adds up clusters' histories in steps of one length. */
export class FleetHistory {
  /** Whether there were more kinds of GPU than are summed. */
  isIncomplete = false;
  private readonly resources = new Set(['cpu', 'memory', 'pods']);
  private readonly steps: Step[];

  constructor(
    readonly start: number,
    readonly stepMs: number,
    now: number,
  ) {
    const length = Math.floor((now - start) / stepMs) + 1;
    this.steps = Array.from({ length }, () => ({ clusterCount: 0, staleClusterCount: 0, sums: new Map() }));
  }

  /** Takes one cluster's samples, oldest first. Each step gets the one that was in force at its end. */
  add(samples: readonly Sample[]): void {
    let [next, isStale] = [0, false];
    let amounts: [string, bigint[]][] = [];
    this.steps.forEach((step, index) => {
      const begin = this.start + index * this.stepMs;
      let wasStale = isStale;
      for (; next < samples.length && samples[next]!.time.getTime() < begin + this.stepMs; next++) {
        const sample = samples[next]!;
        wasStale = sample.time.getTime() < begin ? sample.stale : wasStale || sample.wasStale;
        isStale = sample.stale;
        amounts = this.amountsOf(sample);
      }
      if (amounts.length === 0) return;
      step.clusterCount++;
      if (wasStale) step.staleClusterCount++;
      for (const [resource, figures] of amounts) {
        const sums = getOrCreate(step.sums, resource, () => POSITIONS.map(() => 0n));
        figures.forEach((amount, at) => (sums[at]! += amount));
      }
    });
  }

  /** Leaves out the steps in which no cluster had figures. */
  samples(): FleetSample[] {
    return this.steps
      .map(({ sums, ...counts }, index) => ({
        time: new Date(this.start + index * this.stepMs).toISOString(),
        ...counts,
        resources: Object.fromEntries(
          sortedEntries(sums).map(([resource, amounts]) => {
            const figures = SUMMED_FIGURES.map((figure, at) => [
              figure,
              formatAmount(resource, amounts[at]!),
            ]);
            return [resource, Object.fromEntries(figures) as FleetSample['resources'][string]];
          }),
        ),
      }))
      .filter(({ clusterCount }) => clusterCount > 0);
  }

  private amountsOf({ figures }: Sample): [string, bigint[]][] {
    return Object.entries(figures.resources)
      .filter(([resource]) => this.isSummed(resource))
      .map(([resource, amounts]) => [resource, POSITIONS.map((at) => parseFormatted(amounts[at]!))]);
  }

  private isSummed(resource: string): boolean {
    if (this.resources.has(resource)) return true;
    if (!isGpu(resource)) return false;
    if (this.resources.size < MAX_RESOURCES) this.resources.add(resource);
    else this.isIncomplete = true;
    return this.resources.has(resource);
  }
}
