import type { JSX } from 'preact';
import type { Cluster } from '#contracts/cluster.js';
import type { EventList } from '#contracts/history.js';
import { useAnswer } from '../data/answer.js';
import { hub } from '../data/hub-client.js';
import { Age } from '../parts/age.js';
import { Badge } from '../parts/badge.js';
import { Awaited, Empty, Panel } from '../parts/panel.js';
import { type Column, Table } from '../parts/table.js';

type Condition = Cluster['conditions'][number];
type Change = EventList['items'][number];

const TONES = { True: 'good', False: 'bad', Unknown: 'plain' } as const;

const SHARED_COLUMNS: Column<Condition | Change>[] = [
  { title: 'Condition', class: 'whole', cell: ({ type }) => <b>{type}</b> },
  { title: 'Status', cell: ({ status }) => <Badge tone={TONES[status]}>{status}</Badge> },
  { title: 'Reason', class: 'whole', cell: ({ reason }) => reason },
  { title: 'Message', class: 'prose', cell: ({ message }) => message },
];

const CONDITION_COLUMNS: Column<Condition>[] = [
  ...SHARED_COLUMNS,
  {
    title: 'Changed',
    class: 'age muted',
    cell: ({ lastTransitionTime }) => <Age time={lastTransitionTime} />,
  },
];

export function Conditions({ cluster }: { cluster: Cluster }): JSX.Element {
  return (
    <Panel title="Conditions">
      <Table
        label="Conditions"
        columns={CONDITION_COLUMNS}
        rows={cluster.conditions}
        keyOf={({ type }) => type}
      />
    </Panel>
  );
}

const EVENT_COLUMNS: Column<Change>[] = [
  ...SHARED_COLUMNS,
  { title: 'When', class: 'age muted', cell: ({ time }) => <Age time={time} /> },
];

export function Events({ cluster }: { cluster: Cluster }): JSX.Element {
  // An outage of the hub makes events and changes no condition, so each heartbeat counts.
  const answer = useAnswer({
    key: ['events', cluster.name],
    version: cluster,
    ask: () => hub.listEvents(cluster.name),
  });
  return (
    <Panel title="Condition changes">
      <Awaited answer={answer}>
        {({ items }) =>
          items.length > 0 ? (
            <Table
              label="Condition changes"
              prefix="events-"
              columns={EVENT_COLUMNS}
              rows={items}
              keyOf={({ time, type }) => time + type}
              pageSize={5}
            />
          ) : (
            <Empty>Nothing has been recorded yet.</Empty>
          )
        }
      </Awaited>
    </Panel>
  );
}
