import { NONE } from './cells.js';
import type { Cell } from './table.js';
import { warn } from './terminal.js';

const SHORT_REASONS = 3;

export function reasonsCell(reasons: string[], all: boolean): Cell {
  const hidden = all ? 0 : reasons.length - SHORT_REASONS;
  return (
    (hidden > 0 ? [...reasons.slice(0, SHORT_REASONS), `${hidden} more with -o wide`] : reasons).join('; ') ||
    NONE
  );
}

/** Each note once, with the clusters that it concerns. */
export function warnNotEvaluated(fits: { name: string; notEvaluated?: string[] }[]): void {
  for (const note of new Set(fits.flatMap(({ notEvaluated = [] }) => notEvaluated))) {
    const names = fits.filter(({ notEvaluated = [] }) => notEvaluated.includes(note)).map(({ name }) => name);
    warn(`not evaluated${names.length < fits.length ? ` in ${names.join(', ')}` : ''}: ${note}`);
  }
}

/** The hub cannot warn of documents that it was not sent, so those warnings join its own here. */
export function withWarnings<Answer extends { warnings?: string[] }>(answer: Answer, own: string[]): Answer {
  return own.length > 0 ? { ...answer, warnings: [...own, ...(answer.warnings ?? [])] } : answer;
}
