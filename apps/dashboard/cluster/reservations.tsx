import type { JSX } from 'preact';
import type { Cluster } from '#contracts/cluster.js';
import type { Reservation } from '#contracts/reservation.js';
import { useAnswer } from '../data/answer.js';
import { hub } from '../data/hub-client.js';
import { Age } from '../parts/age.js';
import { Absent } from '../parts/meter.js';
import { Awaited, Empty, Panel } from '../parts/panel.js';
import { type Column, Table } from '../parts/table.js';

const COLUMNS: Column<Reservation>[] = [
  {
    title: 'Workload',
    cell: ({ id, workload: { kind, namespace, name } }) => (
      <>
        <b>{[namespace, name ?? 'unnamed'].filter(Boolean).join('/')}</b> <span class="muted">{kind}</span>
        <span class="subline">{id}</span>
      </>
    ),
    sortKey: ({ workload }) => workload.name,
  },
  { title: 'Node group', cell: ({ nodeGroup }) => nodeGroup ?? <Absent meaning="any node" /> },
  {
    title: 'Replicas still held',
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

export function Reservations({ cluster }: { cluster: Cluster }): JSX.Element {
  const answer = useAnswer('reservations', cluster, () => hub.listReservations({ cluster: cluster.name }));
  return (
    <Panel title="Reservations" note="room held for pods that are not bound yet">
      <Awaited answer={answer}>
        {({ items }) =>
          items.length > 0 ? (
            <Table
              label="Reservations"
              prefix="reservations-"
              columns={COLUMNS}
              rows={items}
              keyOf={({ id }) => id}
              defaultSort="expires"
              pageSize={10}
            />
          ) : (
            <Empty>No room is reserved.</Empty>
          )
        }
      </Awaited>
    </Panel>
  );
}
