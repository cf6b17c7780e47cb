import type { ClusterListOptions } from '#client/client.js';
import type { Cluster } from '#contracts/cluster.js';
import { KUBERNETES_VERSION, NODE_COUNT, RESOURCE_PREFIX } from '#domain/summary/properties.js';
import {
  ageOf,
  amountColumn,
  figureOf,
  labelTexts,
  listCell,
  observedCell,
  taintTexts,
} from '../output/cells.js';
import type { Cell, Column } from '../output/table.js';
import { usageColumns } from '../output/usage-columns.js';
import type { Filters, Kind } from './kind.js';
import { parseFigureKey } from './sorting.js';

const SHORT_SORT_KEYS = new Map([
  ['nodes', NODE_COUNT],
  ['version', KUBERNETES_VERSION],
]);

export function clusterQuery({
  selector,
  propertySelector,
  apiKinds,
  maxAge,
  sortBy,
}: Filters): ClusterListOptions {
  const property = (key: string): string =>
    SHORT_SORT_KEYS.get(key) ?? (parseFigureKey(key) ? RESOURCE_PREFIX + key : key);
  return {
    labelSelector: selector,
    propertySelector,
    apiKinds,
    maxAge,
    sortBy: sortBy?.replace(/[^-].*/, property),
  };
}

/** Whether the cluster is ready, and what cannot be collected from it: `Ready,PodsNotCollected`. */
export function statusCell({ conditions, lastHeartbeatTime }: Cluster): Cell {
  if (!lastHeartbeatTime) return 'NeverReported';
  const ready = conditions.find(({ type }) => type === 'Ready')?.status ?? 'Unknown';
  if (ready !== 'True') return { text: ready === 'False' ? 'NotReady' : 'Unknown', colour: 'red' };
  const failing = conditions
    .filter(({ status }) => status === 'False')
    .map(({ type }) => type.replace('Collected', 'NotCollected'));
  return { text: ['Ready', ...failing].join(','), colour: failing.length > 0 ? 'yellow' : 'green' };
}

/** All resource figures come from one snapshot, so one property's age is the age of all. */
export function resourcesAgeCell({ properties }: Cluster): Cell {
  return observedCell(properties['resources.kubernetes-fleet.io/available-cpu']);
}

function nodesCell({ properties }: Cluster): Cell {
  const all = properties['kubernetes-fleet.io/node-count'];
  const ready = properties['fleetgauge/ready-node-count'];
  return all && ready && { text: `${ready.value}/${all.value}`, exact: `${ready.value} of ${all.value}` };
}

/** DRA devices, allocated of all. */
function devicesCell({ devices }: Cluster): Cell {
  const counts = Object.values(devices?.drivers ?? {});
  if (counts.length === 0) return undefined;
  const sum = (figure: 'allocated' | 'total'): number =>
    counts.reduce((all, each) => all + (each[figure] ?? NaN), 0);
  return `${Number.isNaN(sum('allocated')) ? '?' : sum('allocated')} of ${sum('total')}`;
}

function freeColumns(figure: 'schedulable' | 'untainted'): Column<Cluster>[] {
  return ['cpu', 'memory'].map((resource) => ({
    ...amountColumn(figure, resource, ({ resources }: Cluster) => figureOf(resources, figure)),
    wide: true,
  }));
}

export const clusters: Kind<Cluster> = {
  singular: 'cluster',
  plural: 'clusters',
  filters: ['selector', 'propertySelector', 'apiKinds', 'maxAge', 'sortBy'],
  list: (client, filters) => client.listClusters(clusterQuery(filters)),
  get: (client, name) => client.getCluster(name),
  remove: (client, name) => client.deleteCluster(name),
  nameOf: ({ name }) => name,
  columns: (items) => [
    { header: 'NAME', cell: ({ name }) => name },
    { header: 'STATUS', cell: statusCell },
    { header: 'NODES', cell: nodesCell },
    ...usageColumns(items, ({ resources, timeSliced }) => ({
      requested: figureOf(resources, 'requested'),
      allocatable: figureOf(resources, 'allocatable'),
      reserved: figureOf(resources, 'reserved'),
      timeSliced,
    })),
    ...(items.some((cluster) => devicesCell(cluster)) ? [{ header: 'DEVICES', cell: devicesCell }] : []),
    { header: 'OBSERVED', cell: resourcesAgeCell },
    ...freeColumns('schedulable'),
    { header: 'HEARTBEAT', wide: true, cell: ({ lastHeartbeatTime: time }) => time && ageOf(time) },
    { header: 'VERSION', wide: true, cell: ({ properties }) => properties['k8s.io/k8s-version']?.value },
    ...freeColumns('untainted'),
    { header: 'TAINTS', wide: true, cell: ({ taints }) => listCell(taintTexts(taints)) },
    { header: 'LABELS', wide: true, cell: ({ labels }) => listCell(labelTexts(labels)) },
  ],
};
