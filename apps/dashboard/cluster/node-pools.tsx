import type { JSX } from 'preact';
import type { Cluster } from '#contracts/cluster.js';
import type { NodePool } from '#contracts/node-pool.js';
import { readableQuantity } from '#domain/kubernetes/readable.js';
import { useAnswer } from '../data/answer.js';
import { hub } from '../data/hub-client.js';
import { amountIn, GAUGES, titleOf } from '../figures/gauges.js';
import { amountText, counted, grouped } from '../figures/words.js';
import { Observed } from '../parts/age.js';
import { taintText } from '../parts/labels.js';
import { Notes } from '../parts/notes.js';
import { Awaited, Empty, Panel } from '../parts/panel.js';
import { type Column, Table } from '../parts/table.js';

/** What one new node leaves for pods, and its taints. Shapes that differ only in their zone read alike. */
function shapeTexts({ shapes }: NodePool): string[] {
  const texts = shapes.map(({ allocatable, available = allocatable, taints }) => {
    const offered = GAUGES.filter((resource) => amountIn(allocatable, resource) > 0n);
    const room = offered.map(
      (resource) => `${titleOf(resource)} ${amountText(resource, amountIn(available, resource))}`,
    );
    return [room.join(', '), ...taints.map((taint) => `taint ${taintText(taint)}`)].join(' · ');
  });
  return [...new Set(texts)];
}

const COLUMNS: Column<NodePool>[] = [
  {
    title: 'Pool',
    class: 'subject',
    cell: ({ name, source, limits }) => (
      <>
        <b>{name}</b>
        <span class="subline">
          {source}
          {limits &&
            `, up to ${Object.entries(limits)
              .map(([resource, limit]) => `${resource} ${readableQuantity(resource, limit)}`)
              .join(', ')}`}
        </span>
      </>
    ),
    sortKey: ({ name }) => name,
  },
  {
    title: 'Nodes',
    class: 'number',
    cell: ({ nodes, maxNodes, onTheirWay }) => (
      <>
        {grouped(nodes)}
        {maxNodes !== undefined && ` of ${grouped(maxNodes)}`}
        {onTheirWay > 0 && <span class="subline">{grouped(onTheirWay)} on their way</span>}
      </>
    ),
    sortKey: ({ nodes }) => nodes,
    largestFirst: true,
  },
  {
    title: 'Can add',
    class: 'number',
    cell: ({ maxNewNodes }) =>
      maxNewNodes === undefined ? <span class="caveat">unknown</span> : <b>{counted(maxNewNodes, 'node')}</b>,
    sortKey: ({ maxNewNodes }) => maxNewNodes,
    largestFirst: true,
  },
  {
    title: 'Room on a new node',
    class: 'prose',
    cell: (pool) => <Notes reasons={shapeTexts(pool)} caveats={pool.reasons} />,
  },
];

export function NodePools({ cluster }: { cluster: Cluster }): JSX.Element {
  const answer = useAnswer({
    key: ['pools', cluster.name],
    version: cluster,
    ask: () => hub.listNodePools(cluster.name),
  });
  return (
    <Panel
      title="Node pools"
      note={
        <>
          what autoscalers may add, if the cloud agrees{' '}
          {answer.value?.stale && <Observed age={answer.value} />}
        </>
      }
    >
      <Awaited answer={answer}>
        {({ items }) =>
          items.length > 0 ? (
            <Table
              label="Node pools"
              prefix="pools-"
              columns={COLUMNS}
              rows={items}
              keyOf={({ name }) => name}
              pageSize={10}
            />
          ) : (
            <Empty>
              No pool is known. Declare one with <code>fleetgauge set node-pools</code>.
            </Empty>
          )
        }
      </Awaited>
    </Panel>
  );
}
