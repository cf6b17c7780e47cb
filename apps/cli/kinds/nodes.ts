import type { ClusterNode } from '#contracts/cluster.js';
import { labelTexts, listCell, observedCell, taintTexts } from '../output/cells.js';
import type { Cell } from '../output/table.js';
import { usageColumns } from '../output/usage-columns.js';
import type { Kind } from './kind.js';
import { type InCluster, listPerCluster } from './per-cluster.js';

const FIGURES = ['allocatable', 'requested', 'available'] as const;

export function statusCell({ ready, unschedulable, virtual }: ClusterNode): Cell {
  const words = [ready ? 'Ready' : 'NotReady', unschedulable && 'SchedulingDisabled', virtual && 'Virtual'];
  return {
    text: words.filter(Boolean).join(','),
    colour: !ready ? 'red' : unschedulable ? 'yellow' : 'green',
  };
}

export const nodes: Kind<InCluster<ClusterNode>> = {
  singular: 'node',
  plural: 'nodes',
  shortNames: ['no'],
  filters: ['selector', 'cluster'],
  list: (client, { cluster, selector }) =>
    listPerCluster(client, { cluster }, (name) => client.listNodes(name, { labelSelector: selector })),
  figures: {
    names: FIGURES,
    of: (node, figure: (typeof FIGURES)[number], resource) => node[figure][resource],
  },
  nameOf: ({ name }) => name,
  columns: (items, filters) => [
    { header: 'CLUSTER', cell: ({ cluster }) => cluster, wide: Boolean(filters.cluster) },
    { header: 'NAME', cell: ({ name }) => name },
    { header: 'STATUS', cell: statusCell },
    ...usageColumns(items, (node) => node),
    { header: 'OBSERVED', cell: observedCell },
    { header: 'TAINTS', wide: true, cell: ({ taints }) => listCell(taintTexts(taints)) },
    { header: 'LABELS', wide: true, cell: ({ labels }) => listCell(labelTexts(labels)) },
  ],
};
