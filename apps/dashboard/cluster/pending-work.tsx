import type { JSX } from 'preact';
import type { Cluster } from '#contracts/cluster.js';
import type { PendingList } from '#contracts/usage.js';
import { useAnswer } from '../data/answer.js';
import { useCaller } from '../data/caller.js';
import { hub } from '../data/hub-client.js';
import { usageOf } from '../figures/gauges.js';
import { amountsText, counted, grouped, podsIn, workloadName } from '../figures/words.js';
import { StaleNote } from '../parts/age.js';
import { Badge } from '../parts/badge.js';
import { Notes } from '../parts/notes.js';
import { Awaited, Empty, Panel } from '../parts/panel.js';
import { type Column, Table } from '../parts/table.js';

type Row = PendingList['items'][number] & { isGated?: boolean };

const COLUMNS: Column<Row>[] = [
  {
    title: 'Workload',
    class: 'subject',
    cell: (row) => (
      <>
        <b>{workloadName(row)}</b> {row.isGated && <Badge tone="plain">Gated</Badge>}
        <span class="subline">requesting {amountsText(row.requests)}</span>
      </>
    ),
    sortKey: workloadName,
  },
  {
    title: 'Pods',
    class: 'number',
    cell: ({ pods }) => grouped(pods),
    sortKey: ({ pods }) => pods,
    largestFirst: true,
  },
  { title: 'Why they wait', class: 'prose', cell: ({ reasons }) => <Notes reasons={reasons} /> },
];

export function PendingWork({ cluster }: { cluster: Cluster }): JSX.Element | null {
  const answer = useAnswer({
    key: ['pending', cluster.name],
    version: cluster.revision,
    ask: () => hub.listPending(cluster.name),
  });
  const isConfined = useCaller()?.namespaces !== undefined;
  const { items = [], gated = [] } = answer.value ?? {};
  const rows: Row[] = [...items, ...gated.map((row) => ({ ...row, isGated: true }))];
  if (rows.length === 0 && !usageOf(cluster.resources, 'pods')?.pending) return null;
  return (
    <Panel
      title="Pending work"
      note={
        answer.value && (
          <>
            {counted(podsIn(rows), 'pod')} without a node{isConfined && ' in your namespaces'}{' '}
            <StaleNote cluster={cluster} />
          </>
        )
      }
    >
      <Awaited answer={answer}>
        {() =>
          rows.length === 0 ? (
            <Empty>{isConfined ? 'The pods that wait are in other namespaces.' : 'None is left.'}</Empty>
          ) : (
            <Table
              label="Pending work"
              prefix="pending-"
              columns={COLUMNS}
              rows={rows}
              keyOf={(row) => JSON.stringify([workloadName(row), row.isGated])}
              pageSize={5}
            />
          )
        }
      </Awaited>
    </Panel>
  );
}
