import type { JSX } from 'preact';
import type { Usage } from '#contracts/usage.js';
import { percentage } from '#domain/kubernetes/readable.js';
import { amountIn, gaugesOf, isOfGauge, largestOf, titleOf, usageOf } from '../figures/gauges.js';
import { amountText, grouped } from '../figures/words.js';
import { Absent, Bar, Meter } from '../parts/meter.js';
import { type Column, Table } from '../parts/table.js';

type Item = Usage['items'][number];

/** Undefined where no quota limits the resource. */
function quotaText({ resources }: Item, resource: string): string | undefined {
  const limited = Object.entries(resources).filter(([name, { quota }]) => quota && isOfGauge(name, resource));
  if (limited.length === 0) return undefined;
  const text = (figure: 'quota' | 'requestedUnderQuota'): string =>
    amountText(
      resource,
      amountIn(Object.fromEntries(limited.map(([name, figures]) => [name, figures[figure]!])), resource),
    );
  return `${text('requestedUnderQuota')} of a quota of ${text('quota')}`;
}

function resourceColumn(resource: string, items: Item[], whole: string): Column<Item> {
  const requestedOf = ({ resources }: Pick<Item, 'resources'>): bigint | undefined =>
    usageOf(resources, resource)?.requested;
  const amounts = items.map((item) => requestedOf(item) ?? 0n);
  const [total, most] = [amounts.reduce((sum, amount) => sum + amount, 0n), largestOf(amounts)];
  const text = (amount: bigint): string => amountText(resource, amount);

  function cell(item: Item): JSX.Element {
    const usage = usageOf(item.resources, resource);
    if (!usage) return <Absent meaning="none" />;
    const { requested, pending, schedulable, untainted = schedulable } = usage;
    const stale = item.stale && requestedOf(item.stale);
    const isOfNodes = item.nodes !== undefined && usage.allocatable > 0n;
    const notes = [
      isOfNodes && `${text(schedulable)} schedulable`,
      untainted < schedulable && `${text(schedulable - untainted)} on tainted nodes`,
      quotaText(item, resource),
    ];
    return (
      <>
        {isOfNodes ? (
          <Meter usage={usage} />
        ) : (
          <div class="meter">
            <b>{text(requested)}</b>{' '}
            <span class="muted">
              {percentage(requested, total) ?? 0}% of {whole}
            </span>
            <Bar percent={percentage(requested, most) ?? 0} tone={stale === requested ? 'stale' : 'accent'} />
          </div>
        )}
        <span class="subline notes">
          {notes.map((note) => note && <span key={note}>{note} </span>)}
          {pending > 0n && <span class="caveat">{text(pending)} pending </span>}
          {!!stale && <span class="stale-text">{text(stale)} stale</span>}
        </span>
      </>
    );
  }
  return {
    title: resource === 'pods' ? 'Pods' : titleOf(resource),
    class: 'gauge',
    cell,
    sortKey: requestedOf,
    largestFirst: true,
  };
}

const NODES_COLUMN: Column<Item> = {
  title: 'Nodes',
  class: 'number',
  cell: ({ nodes = 0 }) => grouped(nodes),
  sortKey: ({ nodes }) => nodes,
  largestFirst: true,
};

/** `whole` names what the items add up to. */
export function UsageTable({
  items,
  keyTitle,
  whole,
}: {
  items: Item[];
  keyTitle: string;
  whole: string;
}): JSX.Element {
  const columns: Column<Item>[] = [
    { title: keyTitle, class: 'subject', cell: ({ key }) => <b>{key}</b>, sortKey: ({ key }) => key },
    ...(items.some(({ nodes }) => nodes !== undefined) ? [NODES_COLUMN] : []),
    ...[...gaugesOf(items), 'pods'].map((resource) => resourceColumn(resource, items, whole)),
  ];
  return (
    <Table
      label="Usage"
      columns={columns}
      rows={items}
      keyOf={({ key }) => key}
      defaultSort="-cpu"
      pageSize={25}
    />
  );
}
