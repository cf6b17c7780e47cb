import { parseFormatted } from '#domain/kubernetes/quantity.js';
import { isGpu, percentage } from '#domain/kubernetes/readable.js';

/** The resources that are drawn as bars. `gpu` stands for every vendor's resource. */
export const GAUGES = ['cpu', 'memory', 'gpu'] as const;

const TITLES = new Map([
  ['cpu', 'CPU'],
  ['memory', 'Memory'],
  ['gpu', 'GPUs'],
  ['pods', 'Pod slots'],
  ['nodes', 'Ready nodes'],
]);

export const NEARLY_FULL_PERCENT = 90;

export interface Share {
  resource: string;
  allocatable: bigint;
  requested: bigint;
  /** Held by reservations, on top of what is requested. */
  reserved: bigint;
  /** Requested as a share of allocatable. Absent if nothing is allocatable. */
  percent?: number;
}

export interface Usage extends Share {
  schedulable: bigint;
  pending: bigint;
  /** The part of `schedulable` that is open to a pod without tolerations. Absent if that is not known. */
  untainted?: bigint;
}

export type Resources = Record<string, Partial<Record<Exclude<keyof Usage, 'resource' | 'percent'>, string>>>;

export const titleOf = (resource: string): string => TITLES.get(resource) ?? resource;

export const isOfGauge = (name: string, resource: string): boolean =>
  resource === 'gpu' ? isGpu(name) : name === resource;

/** One amount, or for `gpu` one for each vendor. */
export const amountsOf = (amounts: Record<string, string>, resource: string): bigint[] =>
  Object.entries(amounts)
    .filter(([name]) => isOfGauge(name, resource))
    .map(([, quantity]) => parseFormatted(quantity));

export const amountIn = (amounts: Record<string, string> = {}, resource: string): bigint =>
  amountsOf(amounts, resource).reduce((sum, amount) => sum + amount, 0n);

export const largestOf = (amounts: bigint[]): bigint =>
  amounts.reduce((most, amount) => (amount > most ? amount : most), 0n);

/** Undefined if the resource is not offered, or has never been observed. */
export function usageOf(resources: Resources | undefined, resource: string): Usage | undefined {
  const parts = Object.entries(resources ?? {}).filter(([name]) => isOfGauge(name, resource));
  if (parts.length === 0) return undefined;
  const sum = (figure: keyof Resources[string]): bigint =>
    parts.reduce((total, [, figures]) => total + parseFormatted(figures[figure] ?? '0'), 0n);
  const [allocatable, requested] = [sum('allocatable'), sum('requested')];
  return {
    resource,
    allocatable,
    requested,
    schedulable: sum('schedulable'),
    reserved: sum('reserved'),
    pending: sum('pending'),
    untainted: parts.every(([, { untainted }]) => untainted) ? sum('untainted') : undefined,
    percent: percentage(requested, allocatable),
  };
}

/** The gauges to draw: GPUs only if one of these has any. */
export function gaugesOf(some: readonly { resources?: Resources }[]): string[] {
  return GAUGES.filter((gauge) => gauge !== 'gpu' || some.some(({ resources }) => usageOf(resources, gauge)));
}
