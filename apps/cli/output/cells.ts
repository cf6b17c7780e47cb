import type { Labels, ResourceList, Taint } from '#domain/kubernetes/objects.js';
import { parseAmount } from '#domain/kubernetes/quantity.js';
import { isGpu, isMigSlice, readableAge, readableAmount } from '#domain/kubernetes/readable.js';
import { own } from '#domain/lookup.js';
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
  const mark = stale ? ' (stale)' : '';
  return {
    text: ageOf(observationTime) + mark,
    exact: observationTime + mark,
    colour: stale ? 'yellow' : undefined,
  };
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

/** One figure of every resource that has it, from figures that are keyed by resource first. */
export function figureOf<Figure extends string>(
  resources: Record<string, Partial<Record<Figure, string>>>,
  figure: Figure,
): ResourceList {
  return Object.fromEntries(
    Object.entries(resources).flatMap(([resource, { [figure]: amount }]) =>
      amount === undefined ? [] : [[resource, amount]],
    ),
  );
}

/** Names that stand for the sum of several resources: "gpu" for all vendors', and "mig" for slices of all sizes. */
const FAMILIES: Record<string, (resource: string) => boolean> = {
  gpu: (resource) => isGpu(resource) || resource === 'nvidia.com/gpu.shared',
  mig: isMigSlice,
};

/** CPU, memory, and the families that any of the lists has. */
export function shownResources(lists: ResourceList[]): string[] {
  const present = Object.keys(FAMILIES).filter((family) =>
    lists.some((list) => amountOf(family, list) !== undefined),
  );
  return ['cpu', 'memory', ...present];
}

export function amountOf(resource: string, list: ResourceList = {}): bigint | undefined {
  const isMeant = own(FAMILIES, resource) ?? ((name: string): boolean => name === resource);
  const matching = Object.entries(list).filter(([name]) => isMeant(name));
  if (matching.length === 0) return undefined;
  return matching.reduce((sum, [name, quantity]) => sum + parseAmount(name, quantity), 0n);
}

/** In CSV it is in cores or bytes. */
export function amountCell(
  resource: string,
  list?: ResourceList,
): { text: string; exact: string } | undefined {
  const amount = amountOf(resource, list);
  if (amount === undefined) return undefined;
  return {
    text: readableAmount(resource, amount),
    exact: String(resource === 'cpu' ? Number(amount) / 1000 : amount),
  };
}

/** With a header such as SCHEDULABLE-CPU. */
export function amountColumn<Item>(
  figure: string,
  resource: string,
  listOf: (item: Item) => ResourceList | undefined,
): Column<Item> {
  const header = [figure.replace(/[A-Z]/g, '-$&'), resource].filter(Boolean).join('-').toUpperCase();
  return { header, cell: (item) => amountCell(resource, listOf(item)) };
}
