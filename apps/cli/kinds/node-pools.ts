import type { NodePool } from '#contracts/node-pool.js';
import { readableQuantity } from '#domain/kubernetes/readable.js';
import { amountCell, listCell, NONE, observedCell, shownResources } from '../output/cells.js';
import type { Cell } from '../output/table.js';
import type { Kind } from './kind.js';
import { type InCluster, listPerCluster } from './per-cluster.js';

const UNKNOWN = { text: 'unknown', colour: 'yellow' } as const;

function limitCell({ maxNodes, limits = {} }: NodePool): Cell {
  const amounts = Object.entries(limits).filter(([name]) => name !== 'nodes');
  const texts = amounts.map(([name, limit]) => `${name}=${readableQuantity(name, limit)}`);
  return listCell([...(maxNodes === undefined ? [] : [`nodes=${maxNodes}`]), ...texts]);
}

/** What a new node has free, for each different size. */
function shapesCell({ shapes }: NodePool): Cell {
  const sizes = shapes.map(({ allocatable, available = allocatable }) =>
    shownResources([available])
      .flatMap((resource) => {
        const amount = amountCell(resource, available);
        return amount ? [`${amount.text} ${resource}`] : [];
      })
      .join(', '),
  );
  return [...new Set(sizes)].join('; ') || UNKNOWN;
}

export const nodePools: Kind<InCluster<NodePool>> = {
  singular: 'node-pool',
  plural: 'node-pools',
  shortNames: ['np', 'nodepool', 'nodepools'],
  filters: ['cluster', 'selector'],
  list: (client, filters) => listPerCluster(client, filters, (name) => client.listNodePools(name)),
  sortKeys: { nodes: ({ nodes }) => nodes },
  nameOf: ({ name }) => name,
  columns: (_items, filters) => [
    { header: 'CLUSTER', cell: ({ cluster }) => cluster, wide: Boolean(filters.cluster) },
    { header: 'NAME', cell: ({ name }) => name },
    { header: 'SOURCE', cell: ({ source }) => source },
    { header: 'NODES', cell: ({ nodes }) => String(nodes) },
    { header: 'LIMIT', cell: limitCell },
    { header: 'CAN ADD', cell: ({ maxNewNodes }) => maxNewNodes?.toString() ?? UNKNOWN },
    { header: 'ON THEIR WAY', cell: ({ onTheirWay }) => String(onTheirWay), wide: true },
    { header: 'FREE ON A NEW NODE', cell: shapesCell },
    { header: 'OBSERVED', cell: observedCell },
    { header: 'NOTES', cell: ({ reasons }) => reasons.join('; ') || NONE },
  ],
};
