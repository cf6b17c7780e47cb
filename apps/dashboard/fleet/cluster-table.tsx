import type { JSX } from 'preact';
import type { Cluster } from '#contracts/cluster.js';
import { KUBERNETES_VERSION, NODE_COUNT } from '#domain/summary/properties.js';
import { clusterLink } from '../data/route.js';
import { gaugesOf, usageOf } from '../figures/gauges.js';
import { figuresAge, healthOf, READY_NODE_COUNT } from '../figures/health.js';
import { Observed } from '../parts/age.js';
import { Badge } from '../parts/badge.js';
import { Absent, meterColumn } from '../parts/meter.js';
import { type Column, Table } from '../parts/table.js';

function nameCell({ name, labels }: Cluster): JSX.Element {
  const text = Object.entries(labels)
    .map(([key, value]) => `${key}=${value}`)
    // Labels with a prefix are mostly set by programs, and say less to a person.
    .sort((a, b) => Number(a.includes('/')) - Number(b.includes('/')))
    .join(', ');
  return (
    <>
      <a class="name" href={clusterLink(name)}>
        {name}
      </a>
      <span class="subline one-line" title={text}>
        {text}
      </span>
    </>
  );
}

function statusCell(cluster: Cluster): JSX.Element {
  const { tone, status } = healthOf(cluster);
  return <Badge tone={tone}>{status}</Badge>;
}

function nodesCell({ properties }: Cluster): JSX.Element {
  const [all, ready] = [properties[NODE_COUNT], properties[READY_NODE_COUNT]];
  if (!all || !ready) return <Absent meaning="not observed" />;
  return (
    <span class={all.stale ? 'muted' : undefined} title={`${ready.value} of ${all.value} ready`}>
      {ready.value === all.value ? all.value : `${ready.value}/${all.value}`}
    </span>
  );
}

const gaugeColumn = (resource: string): Column<Cluster> =>
  meterColumn(resource, (cluster) => {
    const age = figuresAge(cluster);
    return { usage: usageOf(cluster.resources, resource), stale: age?.stale, observed: !!age };
  });

export function ClusterTable({ clusters }: { clusters: Cluster[] }): JSX.Element {
  const columns: Column<Cluster>[] = [
    { title: 'Cluster', class: 'subject', cell: nameCell, sortKey: ({ name }) => name },
    { title: 'Status', cell: statusCell, sortKey: (cluster) => healthOf(cluster).rank },
    {
      title: 'Nodes',
      class: 'number',
      cell: nodesCell,
      sortKey: ({ properties }) => properties[NODE_COUNT]?.value,
      largestFirst: true,
    },
    ...gaugesOf(clusters).map(gaugeColumn),
    {
      title: 'Version',
      class: 'version',
      cell: ({ properties }) => properties[KUBERNETES_VERSION]?.value ?? <Absent meaning="not observed" />,
      sortKey: ({ properties }) => properties[KUBERNETES_VERSION]?.value,
    },
    {
      title: 'Observed',
      class: 'age',
      cell: (cluster) => <Observed age={figuresAge(cluster)} />,
      sortKey: (cluster) => figuresAge(cluster)?.observationTime,
    },
  ];
  return (
    <Table
      label="Clusters"
      columns={columns}
      rows={clusters}
      keyOf={({ name }) => name}
      defaultSort="status"
    />
  );
}
