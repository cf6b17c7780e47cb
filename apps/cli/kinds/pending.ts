import type { PendingList } from '#contracts/usage.js';
import { amountColumn, NONE, observedCell, shownResources } from '../output/cells.js';
import type { Kind } from './kind.js';
import { type InCluster, listPerCluster } from './per-cluster.js';

type Item = PendingList['items'][number] & { gated: boolean };

export const pending: Kind<InCluster<Item>> = {
  singular: 'pending',
  plural: 'pending',
  filters: ['cluster', 'selector'],
  isNamedByCluster: true,
  async list(client, filters) {
    const listing = await listPerCluster(client, filters, async (name) => {
      const { items, gated = [], ...rest } = await client.listPending(name);
      const marked = (some: typeof items, isGated: boolean): Item[] =>
        some.map((each) => ({ ...each, gated: isGated }));
      return { ...rest, items: [...marked(items, false), ...marked(gated, true)] };
    });
    return { ...listing, items: listing.items.sort((a, b) => Number(a.gated) - Number(b.gated)) };
  },
  sortKeys: { pods: ({ pods }) => pods, namespace: ({ namespace }) => namespace },
  nameOf: ({ cluster, namespace, workload }) => [cluster, namespace, workload].filter(Boolean).join('/'),
  whenEmpty: 'No pods are pending.',
  columns: (items, filters) => [
    { header: 'CLUSTER', cell: ({ cluster }) => cluster, wide: Boolean(filters.cluster) },
    { header: 'NAMESPACE', cell: ({ namespace }) => namespace },
    { header: 'WORKLOAD', cell: ({ workload }) => workload ?? NONE },
    { header: 'STATUS', cell: ({ gated }) => (gated ? 'Gated' : 'Pending') },
    { header: 'PODS', cell: ({ pods }) => String(pods) },
    ...shownResources(items.map(({ requests }) => requests)).map((resource) => ({
      ...amountColumn('', resource, ({ requests }: Item) => requests),
    })),
    { header: 'OBSERVED', cell: observedCell },
    { header: 'REASONS', cell: ({ reasons }) => reasons.join('; ') || '<unknown>' },
  ],
};
