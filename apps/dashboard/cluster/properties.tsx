import type { JSX } from 'preact';
import type { Cluster } from '#contracts/cluster.js';
import { BUILT_IN_PROPERTIES } from '#domain/summary/properties.js';
import { parseFormatted } from '#domain/kubernetes/quantity.js';
import { CLUSTER_FIGURES, DEVICE_FIGURES } from '#domain/summary/resource-figures.js';
import { figuresAge } from '../figures/health.js';
import { amountText, grouped } from '../figures/words.js';
import { Observed } from '../parts/age.js';
import { Empty, Panel, Warnings } from '../parts/panel.js';
import { type Column, Table } from '../parts/table.js';

type Entry<Values> = [string, Values[keyof Values]];

const capitalised = (word: string): string => word[0]!.toUpperCase() + word.slice(1);

/** Rounded, with the API's exact figure on hover. */
function amount(resource: string, exact: string | undefined): JSX.Element {
  if (exact === undefined) return <span>unknown</span>;
  return <span title={exact}>{amountText(resource, parseFormatted(exact))}</span>;
}

const RESOURCE_COLUMNS: Column<Entry<Cluster['resources']>>[] = [
  { title: 'Resource', class: 'subject', cell: ([name]) => <b>{name}</b> },
  ...CLUSTER_FIGURES.map((figure) => ({
    title: capitalised(figure),
    class: 'number',
    cell: ([name, figures]: Entry<Cluster['resources']>) => amount(name, figures[figure]),
  })),
];

export function ResourceTable({ cluster }: { cluster: Cluster }): JSX.Element {
  return (
    <Panel title="Resources" note={<Observed age={figuresAge(cluster)} />}>
      <Table
        label="Resources"
        prefix="resources-"
        columns={RESOURCE_COLUMNS}
        rows={Object.entries(cluster.resources)}
        keyOf={([name]) => name}
      />
    </Panel>
  );
}

type DeviceRow = { name: string; of: string } & NonNullable<Cluster['devices']>['drivers'][string];

const DEVICE_COLUMNS: Column<DeviceRow>[] = [
  {
    title: 'Driver or class',
    cell: ({ name, of }) => (
      <>
        <b>{name}</b> <span class="muted">{of}</span>
      </>
    ),
  },
  ...DEVICE_FIGURES.map((figure) => ({
    title: capitalised(figure),
    class: 'number',
    cell: ({ [figure]: count }: DeviceRow) => (count === undefined ? 'unknown' : grouped(count)),
  })),
];

export function Devices({ cluster: { devices } }: { cluster: Cluster }): JSX.Element | null {
  const rows = Object.entries({ driver: devices?.drivers, class: devices?.classes }).flatMap(
    ([of, counts = {}]) => Object.entries(counts).map(([name, figures]) => ({ name, of, ...figures })),
  );
  if (rows.length === 0) return null;
  return (
    <Panel title="DRA devices" note={<Observed age={devices} />}>
      <Warnings warnings={devices?.notEvaluated} />
      <Table
        label="DRA devices"
        prefix="devices-"
        columns={DEVICE_COLUMNS}
        rows={rows}
        keyOf={({ of, name }) => of + name}
      />
    </Panel>
  );
}

const PROPERTY_COLUMNS: Column<Entry<Cluster['properties']>>[] = [
  { title: 'Property', cell: ([name]) => <code>{name}</code> },
  {
    title: 'Value',
    class: 'number',
    cell: ([name, { value }]) => {
      const isAmount = BUILT_IN_PROPERTIES.some((known) => known.name === name && known.aspect === 'table');
      return isAmount ? amount(name.split('-').at(-1)!, value) : value;
    },
  },
  { title: 'Observed', class: 'age', cell: ([, age]) => <Observed age={age} /> },
];

export function Properties({ cluster }: { cluster: Cluster }): JSX.Element {
  const rows = Object.entries(cluster.properties);
  return (
    <Panel title="Properties">
      {rows.length > 0 ? (
        <Table
          label="Properties"
          prefix="properties-"
          columns={PROPERTY_COLUMNS}
          rows={rows}
          keyOf={([name]) => name}
        />
      ) : (
        <Empty>Nothing has been observed yet.</Empty>
      )}
    </Panel>
  );
}
