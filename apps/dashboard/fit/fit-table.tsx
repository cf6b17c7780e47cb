import type { JSX } from 'preact';
import type { ClusterFit } from '#contracts/fit.js';
import { clusterLink } from '../data/route.js';
import { counted, grouped } from '../figures/words.js';
import { Observed } from '../parts/age.js';
import { Bar } from '../parts/meter.js';
import { Empty } from '../parts/panel.js';
import { type Column, Table } from '../parts/table.js';

const replicasIn = (fits: ClusterFit[]): number => fits.reduce((sum, { replicas = 0 }) => sum + replicas, 0);

function limitsCell({ reasons, notEvaluated, orderDependent }: ClusterFit): JSX.Element {
  return (
    <ul class="reasons">
      {reasons.map((reason) => (
        <li key={reason}>{reason}</li>
      ))}
      {orderDependent && <li class="caveat">Another order of binding may give another count.</li>}
      {notEvaluated.map((note) => (
        <li key={note} class="caveat">
          Not evaluated: {note}
        </li>
      ))}
    </ul>
  );
}

export function FitTable({ fits }: { fits: ClusterFit[] }): JSX.Element {
  if (fits.length === 0) return <Empty>No cluster matches.</Empty>;
  const roomy = fits.filter(({ replicas }) => replicas);
  const doubtful = replicasIn(fits.filter(({ stale }) => stale));
  const unknown = fits.filter(({ replicas }) => replicas === undefined).length;
  const most = Math.max(1, ...roomy.map(({ replicas }) => replicas!));

  const columns: Column<ClusterFit>[] = [
    {
      title: 'Cluster',
      class: 'fit-cluster',
      cell: (fit) => (
        <>
          <a class="name" href={clusterLink(fit.name)}>
            {fit.name}
          </a>
          <span class="subline">
            <Observed age={fit} />
          </span>
        </>
      ),
      sortKey: ({ name }) => name,
    },
    {
      title: 'Replicas',
      class: 'gauge',
      cell: ({ replicas, stale }) =>
        replicas === undefined ? (
          <span class="muted">unknown</span>
        ) : (
          <>
            <b class={stale ? 'replicas muted' : 'replicas'}>{grouped(replicas)}</b>
            <Bar percent={(100 * replicas) / most} tone={stale ? 'stale' : 'good'} />
          </>
        ),
      sortKey: ({ replicas }) => replicas,
      largestFirst: true,
    },
    { title: 'What keeps out one more', class: 'prose', cell: limitsCell },
  ];

  return (
    <>
      <p class="verdict">
        <b role="status">
          {roomy.length > 0
            ? `Room for ${counted(replicasIn(fits), 'replica')} in ${grouped(roomy.length)} of ${counted(fits.length, 'cluster')}`
            : `No cluster ${unknown > 0 ? 'is known to have' : 'has'} room`}
        </b>
        {doubtful > 0 && (
          <span class="stale-text">{counted(doubtful, 'replica')} counted on stale figures</span>
        )}
        {unknown > 0 && <span class="muted">{counted(unknown, 'cluster')} without figures</span>}
      </p>
      <Table
        label="Replicas per cluster"
        columns={columns}
        rows={fits}
        keyOf={({ name }) => name}
        defaultSort="-replicas"
        pageSize={25}
      />
    </>
  );
}
