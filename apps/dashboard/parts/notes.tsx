import type { JSX } from 'preact';
import { grouped } from '../figures/words.js';

const SHOWN = 4;

function NoteList({ notes, tone }: { notes: string[]; tone?: string }): JSX.Element | null {
  if (notes.length === 0) return null;
  const list = (some: string[]): JSX.Element => (
    <ul>
      {some.map((note, index) => (
        <li key={index}>{note}</li>
      ))}
    </ul>
  );
  // One more line takes no more room than the offer to show it.
  const shown = notes.length > SHOWN + 1 ? SHOWN : notes.length;
  return (
    <div class={tone}>
      {list(notes.slice(0, shown))}
      {shown < notes.length && (
        <details>
          <summary>{grouped(notes.length - shown)} more</summary>
          {list(notes.slice(shown))}
        </details>
      )}
    </div>
  );
}

/** Reasons, and below them what could make the answer wrong. */
export function Notes({
  reasons = [],
  caveats = [],
}: {
  reasons?: string[];
  caveats?: string[];
}): JSX.Element {
  return (
    <div class="reasons">
      <NoteList notes={reasons} />
      <NoteList notes={caveats} tone="caveat" />
    </div>
  );
}

export const notEvaluatedText = (note: string): string => `Not evaluated: ${note}`;
