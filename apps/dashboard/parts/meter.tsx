import type { ComponentChildren, JSX } from 'preact';
import { NEARLY_FULL_PERCENT, type Share, titleOf, type Usage } from '../figures/gauges.js';
import { amountText } from '../figures/words.js';

/** Hidden from screen readers, since the figure is always beside it as text. */
export function Bar({ percent, tone }: { percent: number; tone: string }): JSX.Element {
  return (
    <span class={`bar tone-${tone}`}>
      <span style={{ width: `${Math.min(100, percent)}%` }} />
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

function UsageBar({ usage: { percent = 0 }, stale }: { usage: Share; stale?: boolean }): JSX.Element {
  const load = percent >= 100 ? 'bad' : percent >= NEARLY_FULL_PERCENT ? 'warn' : 'accent';
  return <Bar percent={percent} tone={stale ? 'stale' : load} />;
}

const share = ({ resource, requested, allocatable }: Share): string =>
  `${amountText(resource, requested)} of ${amountText(resource, allocatable)}`;

/** Requested of allocatable, for a table cell. */
export function Meter(props: { usage?: Share; stale?: boolean; observed: boolean }): JSX.Element {
  const { usage, stale, observed } = props;
  if (!usage) return <Absent meaning={observed ? 'none' : 'not observed'} />;
  return (
    <div class={stale ? 'meter muted' : 'meter'}>
      <b>{usage.percent === undefined ? '' : `${usage.percent}%`}</b>{' '}
      <span class="muted">{share(usage)}</span>
      <UsageBar usage={usage} stale={stale} />
    </div>
  );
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
  return (
    <Card title={titleOf(resource)}>
      {usage.pending > 0n && (
        <p class="card-aside" title="Requested by pods that have no node yet">
          {amountText(resource, usage.pending)} pending
        </p>
      )}
      <p class={stale ? 'figure muted' : 'figure'}>
        {usage.percent === undefined ? '–' : `${usage.percent}%`} <small>{share(usage)} requested</small>
      </p>
      <UsageBar usage={usage} stale={stale} />
      <p class="card-notes">
        <span>
          <b>{amountText(resource, usage.schedulable)}</b> schedulable
        </span>
        {children}
      </p>
    </Card>
  );
}
