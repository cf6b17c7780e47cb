import type { JSX } from 'preact';
import type { Cluster } from '#contracts/cluster.js';
import type { Reservation } from '#contracts/reservation.js';
import { useAnswer } from '../data/answer.js';
import { hub } from '../data/hub-client.js';
import { usageOf } from '../figures/gauges.js';
import { amountsText } from '../figures/words.js';
import { Age } from '../parts/age.js';
import { Awaited, Panel } from '../parts/panel.js';
import { type Column, Table } from '../parts/table.js';

const ownerOf = ({ team, creatorDescription, createdBy }: Reservation): string | undefined =>
  [team, creatorDescription].filter(Boolean).join(': ') || createdBy;

const COLUMNS: Column<Reservation>[] = [
  {
    title: 'Workload',
    class: 'subject',
    cell: ({ id, workload: { kind, namespace, name } }) => (
      <>
        <b>{[namespace, name ?? 'unnamed'].filter(Boolean).join('/')}</b> <span class="muted">{kind}</span>
        <span class="subline">{id}</span>
      </>
    ),
    sortKey: ({ workload }) => workload.name,
  },
  {
    title: 'Owner',
    cell: (row) => ownerOf(row) ?? <span class="muted">not recorded</span>,
    sortKey: ownerOf,
  },
  {
    title: 'Holds',
    cell: ({ resources, nodeGroup, onNewNodes }) => (
      <>
        {amountsText(resources)}
        {nodeGroup && <span class="subline">in node group {nodeGroup}</span>}
        {onNewNodes && <span class="subline">some of it on nodes yet to be added</span>}
      </>
    ),
  },
  {
    title: 'Pods to come',
    class: 'number',
    cell: ({ remaining, replicas, podSets = [] }) => (
      <>
        {`${remaining} of ${replicas}`}
        {podSets.map((each) => (
          <span key={each.name} class="subline">{`${each.name}: ${each.remaining} of ${each.replicas}`}</span>
        ))}
      </>
    ),
    sortKey: ({ remaining }) => remaining,
    largestFirst: true,
  },
  { title: 'Created', class: 'age muted', cell: ({ createdAt }) => <Age time={createdAt} /> },
  {
    title: 'Expires',
    class: 'age',
    cell: ({ expiresAt }) => <Age time={expiresAt} deadline />,
    sortKey: ({ expiresAt }) => expiresAt,
  },
];

export function Reservations({ cluster }: { cluster: Cluster }): JSX.Element | null {
  const answer = useAnswer({
    key: ['reservations', cluster.name],
    version: cluster,
    ask: () => hub.listReservations({ cluster: cluster.name }),
  });
  if (!answer.value?.items.length && !usageOf(cluster.resources, 'pods')?.reserved) return null;
  return (
    <Panel title="Reservations" note="room held for pods that are not bound yet">
      <Awaited answer={answer}>
        {({ items }) => (
          <Table
            label="Reservations"
            prefix="reservations-"
            columns={COLUMNS}
            rows={items}
            keyOf={({ id }) => id}
            defaultSort="expires"
            pageSize={5}
          />
        )}
      </Awaited>
    </Panel>
  );
}
