import type { History } from '#contracts/history.js';
import { readableQuantity } from '#domain/kubernetes/readable.js';
import { amountColumn, figureOf, listCell } from '../output/cells.js';
import { usageColumns } from '../output/usage-columns.js';
import type { Kind } from './kind.js';
import { listPerCluster } from './per-cluster.js';

type Sample = History['items'][number] & { cluster: string };

function worstTexts({ readyNodeCount, resources }: Sample['worst'] = { resources: {} }): string[] {
  const figures = Object.entries(resources).flatMap(([resource, { fullest, ...amounts }]) =>
    Object.entries(amounts).map(
      ([figure, amount]) => `${figure}-${resource}=${readableQuantity(resource, amount)}`,
    ),
  );
  return readyNodeCount === undefined ? figures : [`ready-nodes=${readyNodeCount}`, ...figures];
}

export const history: Kind<Sample> = {
  singular: 'history',
  plural: 'history',
  filters: ['cluster', 'selector', 'since'],
  isNamedByCluster: true,
  list: (client, filters) =>
    listPerCluster(client, filters, async (name) => ({
      warnings: [],
      ...(await client.getHistory(name, filters.since)),
    })),
  sortKeys: { time: ({ time }) => time },
  nameOf: ({ cluster, time }) => `${cluster}/${time}`,
  columns: (items, filters) => [
    { header: 'CLUSTER', cell: ({ cluster }) => cluster, wide: Boolean(filters.cluster) },
    { header: 'TIME', cell: ({ time }) => time.replace('.000', '') },
    { header: 'NODES', cell: ({ nodeCount }) => nodeCount?.toString() },
    ...usageColumns(items, ({ resources }) => ({
      requested: figureOf(resources, 'requested'),
      allocatable: figureOf(resources, 'allocatable'),
    })),
    ...(['schedulable', 'untainted', 'pending'] as const).flatMap((figure) =>
      ['cpu', 'memory'].map((resource) => ({
        ...amountColumn(figure, resource, ({ resources }: Sample) => figureOf(resources, figure)),
        wide: true,
      })),
    ),
    { header: 'WORST', cell: ({ worst }) => listCell(worstTexts(worst)), wide: true },
    { header: 'STALE', cell: ({ stale, wasStale }) => (stale ? 'yes' : wasStale ? 'for a while' : 'no') },
  ],
};
