import { formatAmount, type Quantity } from '../kubernetes/quantity.js';
import { getOrCreate } from '../lookup.js';
import { compareText, sortedEntries } from '../ordering.js';
import type { Steps } from '../steps.js';
import { Usage, type UsageFigure } from './cluster-usage.js';
import { OTHER_KEYS } from './usage-key.js';

/** Keys that come after these are added up as one, however large they are. */
export const MAX_TRACKED_KEYS = 50_000;
const KEYS_IN_A_STEP = 2000;

type Resources = Record<
  string,
  Partial<Record<UsageFigure, Quantity>> & Record<'requested' | 'pending', Quantity>
>;

export interface UsageItem {
  key: string;
  nodes?: number;
  resources: Resources;
  /** The share that comes from stale figures. */
  stale?: { resources: Resources };
}

interface Sums {
  all: Usage;
  stale?: Usage;
}

/** Exact sums of clusters' usage. */
export class FleetUsage {
  private readonly byKey = new Map<string, Sums>();

  has(key: string): boolean {
    return this.byKey.has(key);
  }

  get size(): number {
    return this.byKey.size;
  }

  *add(cluster: ReadonlyMap<string, Usage>, isStale: boolean): Steps {
    let added = 0;
    for (const [key, usage] of cluster) {
      const isTracked = this.byKey.size < MAX_TRACKED_KEYS || this.byKey.has(key);
      this.addTo(isTracked ? key : OTHER_KEYS, { all: usage, stale: isStale ? usage : undefined });
      if (++added % KEYS_IN_A_STEP === 0) yield;
    }
  }

  /** The keys with the most CPU requested, and then all the others as one. */
  *top(limit: number): Steps<Iterable<UsageItem>> {
    const ranked = [...this.byKey]
      .filter(([key]) => key !== OTHER_KEYS)
      .map(([key, sums]) => ({ key, sums, cpu: Number(sums.all.byResource.get('cpu')?.requested ?? 0) }))
      .sort((a, b) => b.cpu - a.cpu || compareText(a.key, b.key));
    for (const [index, { sums }] of ranked.splice(limit).entries()) {
      this.addTo(OTHER_KEYS, sums);
      if (index % KEYS_IN_A_STEP === 0) yield;
    }
    const others = this.byKey.get(OTHER_KEYS);
    return items([...ranked, ...(others ? [{ key: OTHER_KEYS, sums: others }] : [])]);
  }

  private addTo(key: string, { all, stale }: Sums): void {
    const sums = getOrCreate(this.byKey, key, (): Sums => ({ all: new Usage() }));
    sums.all.addAll(all);
    if (stale) (sums.stale ??= new Usage()).addAll(stale);
  }
}

function* items(entries: { key: string; sums: Sums }[]): Iterable<UsageItem> {
  for (const { key, sums } of entries) {
    const { all, stale } = sums;
    yield {
      key,
      nodes: all.nodes || undefined,
      resources: resourcesOf(all),
      stale: stale && { resources: resourcesOf(stale) },
    };
  }
}

function resourcesOf({ byResource }: Usage): Resources {
  const entries = sortedEntries(byResource).map(([resource, sums]) => [
    resource,
    Object.fromEntries(
      Object.entries(sums).map(([figure, amount]) => [figure, formatAmount(resource, amount)]),
    ),
  ]);
  return Object.fromEntries(entries) as Resources;
}
