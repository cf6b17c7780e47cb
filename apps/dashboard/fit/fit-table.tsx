import type { JSX } from 'preact';
import type { ClusterFit, FitAnswer } from '#contracts/fit.js';
import type { CountedWorkload } from '#contracts/workload.js';
import { readableQuantity } from '#domain/kubernetes/readable.js';
import { clusterLink } from '../data/route.js';
import { counted, grouped } from '../figures/words.js';
import { Observed } from '../parts/age.js';
import { Bar } from '../parts/meter.js';
import { Empty } from '../parts/panel.js';
import { type Column, Table } from '../parts/table.js';

const REPLICAS = { field: 'replicas', title: 'Replicas', one: 'replica' } as const;
const COPIES = { field: 'copies', title: 'Copies', one: 'copy' } as const;

/** Several pod sets have no replicas, only whole copies. */
export function unitOf(answer?: FitAnswer): typeof REPLICAS | typeof COPIES {
  return answer && answer.workload.podSets.length > 1 ? COPIES : REPLICAS;
}

function Counted({ podSets }: CountedWorkload): JSX.Element {
  return (
    <ul class="reasons counted" aria-label="What was counted">
      {podSets.map(({ name, count, requests }) => {
        const amounts = Object.entries(requests).map(
          ([resource, amount]) => `${resource} ${readableQuantity(resource, amount)}`,
        );
        return (
          <li key={name}>
            <b>{name}</b>: {counted(count, 'pod')}
            {count === 1 ? '' : ', each'} requesting {amounts.join(', ') || 'nothing'}
          </li>
        );
      })}
    </ul>
  );
}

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

const COPIES_COLUMN: Column<ClusterFit> = {
  title: COPIES.title,
  class: 'number',
  cell: ({ copies }) => (copies === undefined ? <span class="muted">unknown</span> : grouped(copies)),
};

export function FitTable({ answer }: { answer: FitAnswer }): JSX.Element {
  const { clusters: fits, workload } = answer;
  if (fits.length === 0) return <Empty>No cluster matches.</Empty>;
  const { field, title, one } = unitOf(answer);
  const sumOf = (some: ClusterFit[]): number => some.reduce((sum, fit) => sum + (fit[field] ?? 0), 0);
  const inWords = (count: number): string => `${grouped(count)} ${count === 1 ? one : field}`;
  const roomy = fits.filter((fit) => fit[field]);
  const doubtful = sumOf(fits.filter(({ stale }) => stale));
  const unknown = fits.filter((fit) => fit[field] === undefined).length;
  const most = Math.max(1, ...roomy.map((fit) => fit[field]!));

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
      title,
      class: 'gauge',
      cell: ({ [field]: count, stale }) =>
        count === undefined ? (
          <span class="muted">unknown</span>
        ) : (
          <>
            <b class={stale ? 'replicas muted' : 'replicas'}>{grouped(count)}</b>
            <Bar percent={(100 * count) / most} tone={stale ? 'stale' : 'good'} />
          </>
        ),
      sortKey: (fit) => fit[field],
      largestFirst: true,
    },
    ...(field === 'replicas' && workload.podSets[0]!.count > 1 ? [COPIES_COLUMN] : []),
    { title: 'What keeps out one more', class: 'prose', cell: limitsCell },
  ];

  return (
    <>
      <p class="verdict">
        <b role="status">
          {roomy.length > 0
            ? `Room for ${inWords(sumOf(fits))} in ${grouped(roomy.length)} of ${counted(fits.length, 'cluster')}`
            : `No cluster ${unknown > 0 ? 'is known to have' : 'has'} room`}
        </b>
        {doubtful > 0 && <span class="stale-text">{inWords(doubtful)} counted on stale figures</span>}
        {unknown > 0 && <span class="muted">{counted(unknown, 'cluster')} without figures</span>}
      </p>
      <Counted {...workload} />
      <Table
        label={`${title} per cluster`}
        columns={columns}
        rows={fits}
        keyOf={({ name }) => name}
        defaultSort={`-${field}`}
        pageSize={25}
      />
    </>
  );
}
