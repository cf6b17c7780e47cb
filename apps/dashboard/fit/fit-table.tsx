import type { ComponentChildren, JSX } from 'preact';
import type { Cluster } from '#contracts/cluster.js';
import type { ClusterFit, FitAnswer } from '#contracts/fit.js';
import { clusterLink } from '../data/route.js';
import { addedNodesText, amountsText, counted, grouped, namespaceText, podsIn } from '../figures/words.js';
import { Observed } from '../parts/age.js';
import { Badge } from '../parts/badge.js';
import { taintText } from '../parts/labels.js';
import { Notes, notEvaluatedText } from '../parts/notes.js';
import { Empty } from '../parts/panel.js';
import { sortedBy } from '../parts/sorting.js';
import { type Column, Table } from '../parts/table.js';
import { shortfallOf, type Unit, unitOf, verdictOf } from './verdict.js';

/** What goes for every cluster is said once, above the table. */
function sharedNotes([first, ...others]: ClusterFit[]): string[] {
  const answered = others.filter(({ observationTime }) => observationTime);
  return first!.notEvaluated.filter((note) =>
    answered.every(({ notEvaluated }) => notEvaluated.includes(note)),
  );
}

function notesOf(fit: ClusterFit, shared: string[]): JSX.Element {
  const { reasons, topology = [], taints = [], waiting } = fit;
  const homes = topology
    .filter(({ domains }) => domains.length > 0)
    .map(
      ({ key, domains }) =>
        `Copies by ${key}: ${domains.map(({ name, copies }) => `${name} (${copies})`).join(', ')}`,
    );
  const caveats = [
    ...taints.map((taint) => `The cluster is tainted ${taintText(taint)}`),
    ...(waiting
      ? [`Already waiting for this room: ${waiting.atMost ? 'up to ' : ''}${counted(waiting.pods, 'pod')}`]
      : []),
    ...fit.notEvaluated.filter((note) => !shared.includes(note)).map(notEvaluatedText),
  ];
  return <Notes reasons={[...homes, reasons.join(' · ')].filter(Boolean)} caveats={caveats} />;
}

function countColumn(
  title: string,
  countOf: (fit: ClusterFit) => number | undefined,
  noteOf: (fit: ClusterFit) => ComponentChildren = () => undefined,
): Column<ClusterFit> {
  return {
    title,
    class: 'number',
    cell(fit) {
      const count = countOf(fit);
      if (count === undefined) return <span class="muted">unknown</span>;
      return (
        <>
          <b class={fit.stale ? 'replicas muted' : 'replicas'}>{grouped(count)}</b>
          <span class="subline">{noteOf(fit)}</span>
        </>
      );
    },
    sortKey: countOf,
    largestFirst: true,
  };
}

function victimsText({ withPreemption }: ClusterFit): string | undefined {
  const { victims = [] } = withPreemption ?? {};
  const namespaces = [...new Set(victims.map(({ namespace }) => namespaceText(namespace)))];
  if (victims.length === 0) return undefined;
  return `evicting ${counted(podsIn(victims), 'pod')} in ${namespaces.length > 2 ? counted(namespaces.length, 'namespace') : namespaces.join(', ')}`;
}

function newNodesText({ withScaleUp }: ClusterFit): string {
  const { pools = [], unknownPools } = withScaleUp ?? {};
  return [
    pools.length > 0 && `adding ${addedNodesText(pools)}`,
    unknownPools && `perhaps more from ${unknownPools.join(', ')}`,
  ]
    .filter(Boolean)
    .join('; ');
}

function Summary({
  answer: { clusters: fits, workload },
  unit,
  titleOf,
}: {
  answer: FitAnswer;
  unit: Unit;
  titleOf: (fit: ClusterFit) => string;
}): JSX.Element {
  const { field, one, asked } = unit;
  const sumOf = (some: ClusterFit[]): number => some.reduce((sum, fit) => sum + (fit[field] ?? 0), 0);
  const inWords = (count: number): string => `${grouped(count)} ${count === 1 ? one : field}`;
  const roomy = fits.filter((fit) => titleOf(fit) === 'Fits').length;
  const closed = sumOf(fits.filter((fit) => titleOf(fit) === 'Not ready'));
  const doubtful = sumOf(fits.filter(({ stale }) => stale));
  const unknown = fits.filter((fit) => fit[field] === undefined).length;
  return (
    <>
      <p class="verdict">
        <b role="status">
          {roomy > 0
            ? `Fits now in ${grouped(roomy)} of ${counted(fits.length, 'cluster')}`
            : `No cluster ${unknown > 0 ? 'is known to have' : 'has'} room for ${asked === 1 ? `a ${one}` : inWords(asked)} now`}
        </b>
        {sumOf(fits) > 0 && <span class="muted">room for {inWords(sumOf(fits))} in all</span>}
        {doubtful > 0 && <span class="stale-text">{inWords(doubtful)} counted on stale figures</span>}
        {closed > 0 && <span class="caveat">{inWords(closed)} in clusters that are not ready</span>}
        {unknown > 0 && <span class="muted">{counted(unknown, 'cluster')} without an answer</span>}
      </p>
      <ul class="reasons counted" aria-label="What was counted">
        {workload.podSets.map(({ name, count, requests }) => (
          <li key={name}>
            <b>{name}</b>: {counted(count, 'pod')}
            {count === 1 ? '' : ', each'} requesting {amountsText(requests)}
          </li>
        ))}
      </ul>
    </>
  );
}

export function FitTable({
  answer,
  clusters = [],
}: {
  answer: FitAnswer;
  clusters?: Cluster[];
}): JSX.Element {
  if (answer.clusters.length === 0) return <Empty>No cluster matches.</Empty>;
  const unit = unitOf(answer);
  const { field } = unit;
  const rows = sortedBy(answer.clusters, (fit) => fit[field], true);
  const shared = sharedNotes(rows);
  const byName = new Map(clusters.map((cluster) => [cluster.name, cluster]));
  const verdict = (fit: ClusterFit): ReturnType<typeof verdictOf> =>
    verdictOf(fit, unit, byName.get(fit.name));
  const columns: Column<ClusterFit>[] = [
    {
      title: 'Cluster',
      class: 'subject',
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
      title: 'Verdict',
      cell(fit) {
        const { title, tone } = verdict(fit);
        return (
          <>
            <Badge tone={tone}>{title}</Badge>
            <span class="subline">{shortfallOf(fit, unit, answer.workload, byName.get(fit.name))}</span>
          </>
        );
      },
      sortKey: (fit) => verdict(fit).rank,
    },
    countColumn(field === 'copies' ? 'Copies now' : 'Replicas now', (fit) => fit[field]),
    countColumn('With preemption', (fit) => fit.withPreemption?.[field], victimsText),
    countColumn('With scale-up', (fit) => fit.withScaleUp?.[field], newNodesText),
  ];
  return (
    <>
      <Summary answer={answer} unit={unit} titleOf={(fit) => verdict(fit).title} />
      <div class="counted">
        <Notes caveats={shared.map(notEvaluatedText)} />
      </div>
      <Table
        label="Room per cluster"
        columns={columns}
        below={(fit) => notesOf(fit, shared)}
        rows={rows}
        keyOf={({ name }) => name}
        defaultSort="verdict"
        pageSize={25}
      />
      <p class="panel-foot">Under each cluster is what keeps out one more.</p>
    </>
  );
}
