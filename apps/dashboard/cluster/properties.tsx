import type { JSX } from 'preact';
import type { Cluster } from '#contracts/cluster.js';
import { BUILT_IN_PROPERTIES } from '#domain/summary/properties.js';
import { parseFormatted } from '#domain/kubernetes/quantity.js';
import { CLUSTER_FIGURES } from '#domain/summary/resource-figures.js';
import { figuresAge } from '../figures/health.js';
import { amountText } from '../figures/words.js';
import { Observed } from '../parts/age.js';
import { Empty, Panel } from '../parts/panel.js';
import { type Column, Table } from '../parts/table.js';

type Entry<Values> = [string, Values[keyof Values]];

/** Rounded, with the API's exact figure on hover. */
function amount(resource: string, exact: string | undefined): JSX.Element {
  if (exact === undefined) return <span>unknown</span>;
  return <span title={exact}>{amountText(resource, parseFormatted(exact))}</span>;
}

const RESOURCE_COLUMNS: Column<Entry<Cluster['resources']>>[] = [
  { title: 'Resource', cell: ([name]) => <b>{name}</b> },
  ...CLUSTER_FIGURES.map((figure) => ({
    title: figure[0]!.toUpperCase() + figure.slice(1),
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
