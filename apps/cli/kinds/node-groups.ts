import type { CountedGroup } from '#contracts/node-group.js';
import { NODE_FIGURES } from '#domain/summary/resource-figures.js';
import { figureOf, NONE, observedCell } from '../output/cells.js';
import type { Cell } from '../output/table.js';
import { usageColumns } from '../output/usage-columns.js';
import type { Kind } from './kind.js';
import { type InCluster, listPerCluster } from './per-cluster.js';

function readyCell({ nodeCount, readyNodeCount, error }: CountedGroup): Cell {
  if (error) return { text: 'invalid', colour: 'red' };
  return nodeCount === undefined
    ? undefined
    : { text: `${readyNodeCount}/${nodeCount}`, exact: `${readyNodeCount} of ${nodeCount}` };
}

export const nodeGroups: Kind<InCluster<CountedGroup>> = {
  singular: 'node-group',
  plural: 'node-groups',
  shortNames: ['ng', 'nodegroup', 'nodegroups', 'hypernode', 'hypernodes'],
  filters: ['cluster', 'groupBy'],
  list: (client, { cluster, groupBy }) =>
    listPerCluster(client, { cluster }, (name) => client.countNodeGroups(name, { groupBy })),
  remove: (client, name) => client.deleteNodeGroup(name),
  sortKeys: { tier: ({ tier }) => tier, nodes: ({ nodeCount }) => nodeCount },
  figures: {
    names: NODE_FIGURES,
    of: ({ resources }, figure: (typeof NODE_FIGURES)[number], resource) => resources?.[resource]?.[figure],
  },
  nameOf: ({ name }) => name,
  columns: (items, { cluster, groupBy }) => [
    { header: 'CLUSTER', cell: (group) => group.cluster, wide: Boolean(cluster) },
    { header: 'NAME', cell: ({ name }) => name },
    { header: 'TIER', cell: ({ tier }) => String(tier ?? NONE), wide: Boolean(groupBy) },
    { header: 'NODES', cell: readyCell },
    ...usageColumns(items, ({ resources = {} }) => ({
      requested: figureOf(resources, 'requested'),
      allocatable: figureOf(resources, 'allocatable'),
      reserved: figureOf(resources, 'reserved'),
    })),
    { header: 'OBSERVED', cell: observedCell },
    { header: 'SOURCE', wide: true, cell: ({ source }) => source ?? NONE },
  ],
};
