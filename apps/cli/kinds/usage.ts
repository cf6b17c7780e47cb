import type { Usage } from '#contracts/usage.js';
import { percentage, readableAmount } from '#domain/kubernetes/readable.js';
import type { UsageFigure } from '#domain/usage/cluster-usage.js';
import { amountColumn, amountOf, figureOf, shownResources } from '../output/cells.js';
import type { Cell, Column } from '../output/table.js';
import { clusterQuery } from './clusters.js';
import type { Kind } from './kind.js';

type Item = Usage['items'][number];

const SORTED_FIGURES = [
  'requested',
  'pending',
  'allocatable',
  'available',
  'schedulable',
  'untainted',
  'reserved',
] as const;

const amountIn = (
  { resources }: Pick<Item, 'resources'>,
  resource: string,
  figure: UsageFigure,
): bigint | undefined => amountOf(resource, figureOf(resources, figure));

/** What is requested, and beside it the quota or what is allocatable. */
function requestedCell(item: Item, resource: string): Cell {
  const figures = ['requested', 'allocatable', 'quota', 'requestedUnderQuota'] as const;
  const [requested = 0n, allocatable, quota, underQuota] = figures.map((figure) =>
    amountIn(item, resource, figure),
  );
  const text = (amount: bigint): string => readableAmount(resource, amount);
  const ofWhole = (part: bigint, whole: bigint): string =>
    `${text(part)}/${text(whole)}${whole > 0n ? ` (${percentage(part, whole)}%)` : ''}`;
  if (allocatable !== undefined) return ofWhole(requested, allocatable);
  if (quota === undefined) return text(requested);
  return underQuota === requested
    ? `${ofWhole(requested, quota)} of quota`
    : `${text(requested)}, with ${ofWhole(underQuota!, quota)} of quota`;
}

function staleCell(item: Item): Cell {
  const [stale, all] = [item.stale, item].map((each) => each && (amountIn(each, 'cpu', 'requested') ?? 0n));
  if (stale === undefined) return 'no';
  return { text: all ? `${percentage(stale, all)}% of cpu` : 'partly', colour: 'yellow' };
}

function columns(items: Item[], by: string): Column<Item>[] {
  const isOfNodes = by.startsWith('node-label:');
  const resources = shownResources(
    items.map((item) => figureOf(item.resources, isOfNodes ? 'allocatable' : 'requested')),
  );
  const isAnyReserved = items.some((item) => amountIn(item, 'pods', 'reserved'));
  const column = (figure: UsageFigure, resource: string, wide = false): Column<Item> => ({
    ...amountColumn(figure, resource, (item: Item) => figureOf(item.resources, figure)),
    wide,
  });
  const beside: UsageFigure[] = isOfNodes
    ? ['allocatable']
    : by === 'namespace'
      ? ['quota', 'requestedUnderQuota']
      : [];
  return [
    { header: by.replace(/.*[:/]/, '').toUpperCase(), cell: ({ key }) => key },
    ...(isOfNodes ? [{ header: 'NODES', cell: ({ nodes = 0 }: Item) => String(nodes) }] : []),
    ...[...resources, 'pods'].map((resource): Column<Item> => ({
      header: resource.toUpperCase(),
      cell: (item) => requestedCell(item, resource),
      wide: isOfNodes && resource === 'pods',
      inCsv: (['requested', ...beside] as const).map((figure) => column(figure, resource)),
    })),
    ...(isOfNodes ? resources.map((resource) => column('schedulable', resource)) : []),
    ...(isOfNodes ? resources.map((resource) => column('untainted', resource, true)) : []),
    ...(isOfNodes ? resources.map((resource) => column('reserved', resource, !isAnyReserved)) : []),
    column('pending', 'pods', isOfNodes),
    ...resources.map((resource) => column('pending', resource, true)),
    { header: 'STALE', cell: staleCell, wide: !items.some(({ stale }) => stale) },
  ];
}

export const usage: Kind<Item> = {
  singular: 'usage',
  plural: 'usage',
  filters: ['selector', 'propertySelector', 'apiKinds', 'maxAge', 'cluster', 'by'],
  list: (client, filters) =>
    client.getUsage({
      ...clusterQuery({ ...filters, sortBy: undefined }),
      by: filters.by,
      clusters: filters.cluster,
      limit: 10_000,
    }),
  figures: {
    names: SORTED_FIGURES,
    of: ({ resources }, figure: UsageFigure, resource) => resources[resource]?.[figure],
  },
  nameOf: ({ key }) => key,
  columns: (items, { by = 'namespace' }) => columns(items, by),
};
