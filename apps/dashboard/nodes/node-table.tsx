import type { JSX } from 'preact';
import type { Cluster, ClusterNode } from '#contracts/cluster.js';
import { setParams } from '../data/route.js';
import { gaugesOf } from '../figures/gauges.js';
import { meterColumn } from '../parts/meter.js';
import { type Column, Table } from '../parts/table.js';
import { NodeStatus } from './node-detail.js';
import { closedBecause, isTainted, shareOn } from './node-room.js';

function choose(node: string): void {
  setParams({ node });
  document.querySelector('.node-detail')?.scrollIntoView({ block: 'nearest' });
}

export function NodeTable(props: { cluster: Cluster; nodes: ClusterNode[]; stale?: boolean }): JSX.Element {
  const { cluster, nodes, stale } = props;
  const columns: Column<ClusterNode>[] = [
    {
      title: 'Node',
      class: 'subject',
      cell: ({ name }) => (
        <button type="button" class="name" onClick={() => choose(name)}>
          {name}
        </button>
      ),
      sortKey: ({ name }) => name,
    },
    {
      title: 'Status',
      cell: (node) => <NodeStatus node={node} />,
      sortKey: (node) => (!node.ready ? 0 : closedBecause(node) ? 1 : isTainted(node) ? 2 : 3),
    },
    ...[...gaugesOf([cluster]), 'pods'].map((resource) =>
      meterColumn(resource, (node: ClusterNode) => ({ usage: shareOn(node, resource), stale })),
    ),
  ];
  return (
    <Table
      label="Nodes"
      prefix="nodes-"
      columns={columns}
      rows={nodes}
      keyOf={({ name }) => name}
      defaultSort="status"
      pageSize={10}
    />
  );
}
