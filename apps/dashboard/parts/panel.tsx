import type { ComponentChildren, JSX } from 'preact';
import type { Answer } from '../data/answer.js';
import { toHubTime } from '../data/clock.js';
import type { Tone } from '../figures/health.js';
import { sentence } from '../figures/words.js';
import { Age } from './age.js';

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

export function Warnings({ warnings = [] }: { warnings?: string[] }): JSX.Element | null {
  if (warnings.length === 0) return null;
  return (
    <ul class="notice tone-warn">
      {warnings.map((warning, index) => (
        <li key={index}>{warning}</li>
      ))}
    </ul>
  );
}

interface AwaitedProps<T> {
  answer: Answer<T>;
  /** Names what has failed, where no panel's title does. */
  subject?: string;
  children: (value: T) => ComponentChildren;
}

/** Shows the latest answer, below its warnings and, if loading or refreshing failed, the error and the answer's age. */
export function Awaited<T extends object>(props: AwaitedProps<T>): JSX.Element {
  const { answer, subject, children } = props;
  const { value, time, error, isSuperseded } = answer;
  return (
    <>
      {error && (
        <Notice tone={value ? 'warn' : 'bad'}>
          {subject && <b>{subject} cannot be read. </b>}
          {value && (
            <b>
              Last updated <Age time={toHubTime(time)} />.{' '}
            </b>
          )}
          {sentence(error)}
        </Notice>
      )}
      <Warnings warnings={(value as { warnings?: string[] } | undefined)?.warnings} />
      {value ? (
        <div class={error ? 'offline' : undefined} aria-busy={isSuperseded}>
          {children(value)}
        </div>
      ) : (
        !error && <Empty>Loading…</Empty>
      )}
    </>
  );
}
