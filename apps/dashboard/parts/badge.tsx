import type { JSX } from 'preact';
import type { Tone } from '../figures/health.js';

export function Badge({ tone, children }: { tone: Tone; children: string }): JSX.Element {
  return <span class={`badge tone-${tone}`}>{children}</span>;
}
