import type { ClusterListOptions } from '#client/client.js';
import type { Cluster } from '#contracts/cluster.js';
import { KUBERNETES_VERSION, NODE_COUNT, RESOURCE_PREFIX } from '#domain/summary/properties.js';
import {
  ageOf,
  amountCell,
  figureOf,
  labelTexts,
  listCell,
  observedCell,
  taintTexts,
  usageColumns,
} from '../output/cells.js';
import type { Cell } from '../output/table.js';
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
  return all && ready && `${ready.value}/${all.value}`;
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
    ...usageColumns(items, ({ resources }) => ({
      requested: figureOf(resources, 'requested'),
      allocatable: figureOf(resources, 'allocatable'),
    })),
    { header: 'OBSERVED', cell: resourcesAgeCell },
    ...['cpu', 'memory'].map((resource) => ({
      header: `SCHEDULABLE-${resource.toUpperCase()}`,
      cell: ({ resources }: Cluster) => amountCell(resource, figureOf(resources, 'schedulable')),
      wide: true,
    })),
    { header: 'HEARTBEAT', wide: true, cell: ({ lastHeartbeatTime: time }) => time && ageOf(time) },
    { header: 'VERSION', wide: true, cell: ({ properties }) => properties['k8s.io/k8s-version']?.value },
    { header: 'TAINTS', wide: true, cell: ({ taints }) => listCell(taintTexts(taints)) },
    { header: 'LABELS', wide: true, cell: ({ labels }) => listCell(labelTexts(labels)) },
  ],
};
