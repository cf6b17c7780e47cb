import type { FleetgaugeClient } from '#client/client.js';
import { inParallel } from '../in-parallel.js';
import type { Filters, Listing } from './kind.js';

interface Age {
  observationTime?: string;
  stale?: boolean;
}

/** An item with its cluster's name and the age of its figures, since one list can span several clusters. */
export type InCluster<Item> = Item & Age & { cluster: string };

/** Lists something that lives inside clusters: in the one named, or else in all that have the labels. */
export async function listPerCluster<Item>(
  client: FleetgaugeClient,
  { cluster: only, selector }: Pick<Filters, 'cluster' | 'selector'>,
  list: (cluster: string) => Promise<Listing<Item> & Age>,
): Promise<Listing<InCluster<Item>>> {
  const names = only
    ? [only]
    : (await client.listClusters({ labelSelector: selector })).items.map(({ name }) => name);
  const listings = await inParallel(names, async (cluster) => {
    const { items, observationTime, stale, warnings } = await list(cluster);
    const notes = warnings ?? (observationTime ? [] : ['nothing has been observed yet']);
    return {
      items: items.map((item) => ({ cluster, ...item, ...(observationTime && { observationTime, stale }) })),
      warnings: notes.map((note) => `${cluster}: ${note}`),
    };
  });
  const warnings = listings.flatMap((listing) => listing.warnings);
  return { items: listings.flatMap(({ items }) => items), ...(warnings.length > 0 && { warnings }) };
}
