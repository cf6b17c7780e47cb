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

const STATUS: Column<Condition | Change> = {
  title: 'Status',
  cell: ({ status }) => <Badge tone={TONES[status]}>{status}</Badge>,
};

const CONDITION_COLUMNS: Column<Condition>[] = [
  { title: 'Condition', class: 'whole', cell: ({ type }) => <b>{type}</b> },
  STATUS,
  { title: 'Reason', cell: ({ reason }) => reason },
  { title: 'Message', class: 'prose', cell: ({ message }) => message },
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
  {
    title: 'Condition',
    cell: ({ type, reason, message }) => (
      <>
        <b>{type}</b>
        <span class="subline" title={message}>
          {reason}: {message}
        </span>
      </>
    ),
  },
  STATUS,
  { title: 'When', class: 'age muted', cell: ({ time }) => <Age time={time} /> },
];

export function Events({ cluster }: { cluster: Cluster }): JSX.Element {
  const answer = useAnswer('events', JSON.stringify(cluster.conditions), () => hub.listEvents(cluster.name));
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
              pageSize={8}
            />
          ) : (
            <Empty>Nothing has been recorded yet.</Empty>
          )
        }
      </Awaited>
    </Panel>
  );
}
