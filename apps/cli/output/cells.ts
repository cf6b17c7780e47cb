import type { Labels, ResourceList, Taint } from '#domain/kubernetes/objects.js';
import { parseAmount } from '#domain/kubernetes/quantity.js';
import { isGpu, percentage, readableAge, readableAmount } from '#domain/kubernetes/readable.js';
import type { Cell, Column } from './table.js';

export const NONE = '<none>';

export function ageOf(time: string): string {
  return readableAge(Date.now() - Date.parse(time));
}

export function observedCell({
  observationTime,
  stale,
}: { observationTime?: string; stale?: boolean } = {}): Cell {
  if (!observationTime) return 'never';
  return stale ? { text: `${ageOf(observationTime)} (stale)`, colour: 'yellow' } : ageOf(observationTime);
}

export function labelTexts(labels: Labels): string[] {
  return Object.entries(labels).map(([key, value]) => `${key}=${value}`);
}

export function taintTexts(taints: Taint[]): string[] {
  return taints.map(({ key, value, effect }) => `${key}${value ? `=${value}` : ''}:${effect}`);
}

export function listCell(texts: string[]): Cell {
  return texts.join(',') || NONE;
}

/** One figure of every resource, from figures that are keyed by resource first. */
export function figureOf<Figure extends string>(
  resources: Record<string, Record<Figure, string>>,
  figure: Figure,
): ResourceList {
  return Object.fromEntries(
    Object.entries(resources).map(([resource, figures]) => [resource, figures[figure]]),
  );
}

/** A resource's amount; for "gpu", the sum over all vendors. */
function amountOf(resource: string, list: ResourceList): bigint | undefined {
  const matching = Object.entries(list).filter(([name]) =>
    resource === 'gpu' ? isGpu(name) : name === resource,
  );
  if (matching.length === 0) return undefined;
  return matching.reduce((sum, [name, quantity]) => sum + parseAmount(name, quantity), 0n);
}

export function amountCell(resource: string, list: ResourceList): Cell {
  const amount = amountOf(resource, list);
  return amount === undefined ? undefined : readableAmount(resource, amount);
}

type Usage = Record<'requested' | 'allocatable', ResourceList>;

/** Requested of allocatable, as in `6.72/12 (56%)`. */
export function usageCell(resource: string, usage: Usage): Cell {
  const allocatable = amountOf(resource, usage.allocatable);
  if (allocatable === undefined) return undefined;
  const requested = amountOf(resource, usage.requested) ?? 0n;
  const text = `${readableAmount(resource, requested)}/${readableAmount(resource, allocatable)}`;
  const share = percentage(requested, allocatable);
  if (share === undefined) return text;
  return { text: `${text} (${share}%)`, colour: share >= 90 ? 'red' : share >= 75 ? 'yellow' : undefined };
}

/** CPU, MEMORY, GPU if any item has one, and with `-o wide` PODS. */
export function usageColumns<Item>(items: Item[], usageOf: (item: Item) => Usage): Column<Item>[] {
  const hasGpus = items.some((item) => Object.keys(usageOf(item).allocatable).some(isGpu));
  return ['cpu', 'memory', ...(hasGpus ? ['gpu'] : []), 'pods'].map((resource) => ({
    header: resource.toUpperCase(),
    cell: (item) => usageCell(resource, usageOf(item)),
    wide: resource === 'pods',
  }));
}
