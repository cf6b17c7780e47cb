import type { JSX } from 'preact';
import type { Cluster } from '#contracts/cluster.js';
import { readableAge } from '#domain/kubernetes/readable.js';
import { hubTime } from '../data/clock.js';
import { figuresAge } from '../figures/health.js';

/** "3m ago", or "in 3m" for a deadline, with the exact time on hover. */
export function Age({ time, deadline }: { time: string | number; deadline?: boolean }): JSX.Element {
  const date = new Date(time);
  const elapsed = hubTime.value - date.getTime();
  return (
    <time dateTime={date.toISOString()} title={date.toString()}>
      {deadline ? `in ${readableAge(-elapsed)}` : `${readableAge(elapsed)} ago`}
    </time>
  );
}

export function Observed({ age }: { age?: { observationTime?: string; stale?: boolean } }): JSX.Element {
  if (!age?.observationTime) return <span class="muted">never</span>;
  return (
    <span class={age.stale ? 'observed stale-text' : 'observed muted'}>
      {age.stale && 'stale, '}
      <Age time={age.observationTime} />
    </span>
  );
}

/** For a panel that is drawn from the cluster's figures: their age, if they are stale. */
export function StaleNote({ cluster }: { cluster: Cluster }): JSX.Element | null {
  const age = figuresAge(cluster);
  return age?.stale ? <Observed age={age} /> : null;
}
