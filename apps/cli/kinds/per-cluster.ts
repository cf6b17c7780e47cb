import pLimit from 'p-limit';
import type { FleetgaugeClient } from '#client/client.js';
import type { Listing } from './kind.js';

interface Age {
  observationTime?: string;
  stale?: boolean;
}

/** An item with its cluster's name and the age of its figures, since one list can span several clusters. */
export type InCluster<Item> = Item & Age & { cluster: string };

const PARALLEL_REQUESTS = 8;

/** Lists something that lives inside clusters: in the one named, or else in all. */
export async function listPerCluster<Item>(
  client: FleetgaugeClient,
  only: string | undefined,
  list: (cluster: string) => Promise<Listing<Item> & Age>,
): Promise<Listing<InCluster<Item>>> {
  const names = only ? [only] : (await client.listClusters()).items.map(({ name }) => name);
  const limit = pLimit(PARALLEL_REQUESTS);
  const listings = await Promise.all(
    names.map(async (cluster) => {
      const { items, observationTime, stale, warnings } = await limit(list, cluster);
      const notes = warnings ?? (observationTime ? [] : ['nothing has been observed yet']);
      return {
        items: items.map((item) => ({ cluster, ...item, observationTime, stale })),
        warnings: notes.map((note) => `${cluster}: ${note}`),
      };
    }),
  );
  const warnings = listings.flatMap((listing) => listing.warnings);
  return { items: listings.flatMap(({ items }) => items), ...(warnings.length > 0 && { warnings }) };
}
