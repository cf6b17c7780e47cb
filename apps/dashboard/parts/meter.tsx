import type { ComponentChildren, JSX } from 'preact';
import { percentage } from '#domain/kubernetes/readable.js';
import { NEARLY_FULL_PERCENT, type Share, titleOf, type Usage } from '../figures/gauges.js';
import { amountText } from '../figures/words.js';
import type { Column } from './table.js';

/** Hidden from screen readers, since the figure is always beside it as text. */
export function Bar({
  percent,
  reserved = 0,
  tone,
}: {
  percent: number;
  reserved?: number;
  tone: string;
}): JSX.Element {
  return (
    <span class={`bar tone-${tone}`}>
      <span style={{ width: `${Math.min(100, percent)}%` }} />
      {reserved > 0 && <span class="reserved" style={{ width: `${Math.min(100 - percent, reserved)}%` }} />}
    </span>
  );
}

export function Absent({ meaning }: { meaning: string }): JSX.Element {
  return (
    <span class="muted" title={meaning}>
      <span aria-hidden="true">–</span>
      <span class="hidden">{meaning}</span>
    </span>
  );
}

function UsageBar({ usage, stale }: { usage: Share; stale?: boolean }): JSX.Element {
  const { percent = 0, requested, reserved, allocatable } = usage;
  const taken = percentage(requested + reserved, allocatable) ?? 0;
  const load = percent >= 100 ? 'bad' : taken >= NEARLY_FULL_PERCENT ? 'warn' : 'accent';
  return <Bar percent={percent} reserved={taken - percent} tone={stale ? 'stale' : load} />;
}

const share = ({ resource, requested, allocatable }: Share): string =>
  `${amountText(resource, requested)} of ${amountText(resource, allocatable)}`;

/** Requested of allocatable, for a table cell. */
export function Meter(props: { usage?: Share; stale?: boolean; observed?: boolean }): JSX.Element {
  const { usage, stale, observed = true } = props;
  if (!usage) return <Absent meaning={observed ? 'none' : 'not observed'} />;
  return (
    <div class={stale ? 'meter muted' : 'meter'}>
      <b>{usage.percent === undefined ? '' : `${usage.percent}%`}</b>{' '}
      <span class="muted">{share(usage)}</span>
      <UsageBar usage={usage} stale={stale} />
      {usage.reserved > 0n && (
        <span class="subline">{amountText(usage.resource, usage.reserved)} reserved</span>
      )}
    </div>
  );
}

export function meterColumn<Row>(
  resource: string,
  meterOf: (row: Row) => Parameters<typeof Meter>[0],
): Column<Row> {
  return {
    title: titleOf(resource),
    class: 'gauge',
    cell: (row) => <Meter {...meterOf(row)} />,
    sortKey: (row) => meterOf(row).usage?.percent,
    largestFirst: true,
  };
}

export function Card({ title, children }: { title: string; children: ComponentChildren }): JSX.Element {
  return (
    <section class="card" aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

interface UsageCardProps {
  resource: string;
  usage?: Usage;
  stale?: boolean;
  children?: ComponentChildren;
}

export function UsageCard({ resource, usage, stale, children }: UsageCardProps): JSX.Element {
  if (!usage) {
    return (
      <Card title={titleOf(resource)}>
        <p class="figure muted">–</p>
        <p class="muted">Not observed yet</p>
      </Card>
    );
  }
  const { percent, pending, reserved, schedulable, untainted = schedulable } = usage;
  const text = (amount: bigint): string => amountText(resource, amount);
  return (
    <Card title={titleOf(resource)}>
      {pending > 0n && <p class="card-aside">{text(pending)} pending</p>}
      <p class={stale ? 'figure muted' : 'figure'}>
        {percent === undefined ? '–' : `${percent}%`} <small>{share(usage)} requested</small>
      </p>
      <UsageBar usage={usage} stale={stale} />
      <p class="card-notes">
        {reserved > 0n ? (
          <span>
            <b>{text(schedulable > reserved ? schedulable - reserved : 0n)}</b> schedulable after{' '}
            {text(reserved)} reserved
          </span>
        ) : (
          <span>
            <b>{text(schedulable)}</b> schedulable
          </span>
        )}
        {untainted < schedulable && <span>{text(schedulable - untainted)} on tainted nodes</span>}
        {children}
      </p>
    </Card>
  );
}
