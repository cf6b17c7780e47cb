import type { ComponentChildren, JSX } from 'preact';
import type { Answer } from '../data/answer.js';
import type { Tone } from '../figures/health.js';
import { sentence } from '../figures/words.js';

interface PanelProps {
  title: string;
  note?: ComponentChildren;
  controls?: ComponentChildren;
  children: ComponentChildren;
}

export function Panel({ title, note, controls, children }: PanelProps): JSX.Element {
  return (
    <section class="panel" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <span class="muted">{note}</span>
        <div class="controls">{controls}</div>
      </header>
      {children}
    </section>
  );
}

export function Notice({ tone, children }: { tone: Tone; children: ComponentChildren }): JSX.Element {
  return (
    <p class={`notice tone-${tone}`} role={tone === 'bad' ? 'alert' : undefined}>
      {children}
    </p>
  );
}

export function Empty({ children }: { children: ComponentChildren }): JSX.Element {
  return <p class="empty">{children}</p>;
}

/** Shows the latest answer, with the error above it if loading or refreshing failed. */
export function Awaited<T>(props: {
  answer: Answer<T>;
  children: (value: T) => ComponentChildren;
}): JSX.Element {
  const { value, error } = props.answer;
  return (
    <>
      {error && <Notice tone="warn">{sentence(error)}</Notice>}
      {value === undefined ? !error && <Empty>Loading…</Empty> : props.children(value)}
    </>
  );
}
