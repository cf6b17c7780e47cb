// What a chart says in words.
import type { Usage } from '../figures/gauges.js';
import { amountText } from '../figures/words.js';
import type { Period } from './periods.js';

/** A period, with the figures of one resource. */
export type Step = Period & { usage?: Usage };

export function timeText(time: number, span: number): string {
  return new Date(time).toLocaleString(undefined, {
    ...(span > 12 * 3_600_000 && { month: 'short', day: 'numeric' }),
    hour: '2-digit',
    minute: '2-digit',
    ...(span < 300_000 && { second: '2-digit' }),
    hourCycle: 'h23',
  });
}

export function readingOf({ usage, stale, isWorst, note }: Step, when: string): string {
  const parts = [isWorst ? `${when} at worst` : when];
  if (!usage) return `${when} · no figures`;
  const { resource, requested, allocatable, schedulable } = usage;
  parts.push(`${amountText(resource, requested)} of ${amountText(resource, allocatable)}`);
  if (resource !== 'nodes') parts.push(`${amountText(resource, schedulable)} schedulable`);
  return [...parts, note ?? (stale && 'stale')].filter(Boolean).join(' · ');
}

/** Such as `peak 100%`. For nodes it is the most that were not ready, if any was. */
export function peakOf(steps: Step[]): string | undefined {
  const usages = steps.flatMap(({ usage }) => usage ?? []);
  if (usages[0]?.resource === 'nodes') {
    const down = Math.max(...usages.map(({ allocatable, requested }) => Number(allocatable - requested)));
    return down > 0 ? `at worst ${down} not ready` : undefined;
  }
  const percents = usages.flatMap(({ percent }) => percent ?? []);
  return percents.length > 0
    ? `${steps[0]!.isSampled ? 'highest sample' : 'peak'} ${Math.max(...percents)}%`
    : undefined;
}
