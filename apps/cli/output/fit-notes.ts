import type { CountedWorkload } from '#contracts/workload.js';
import { parseFormatted } from '#domain/kubernetes/quantity.js';
import { readableAmount } from '#domain/kubernetes/readable.js';
import { NONE } from './cells.js';
import type { Cell } from './table.js';
import { printable, warn } from './terminal.js';

const SHORT_REASONS = 3;

/** The marks come first. They are never left out, and nor is a hint that there is more room to be had. */
export function reasonsCell(reasons: string[], all: boolean, marks: string[] = []): Cell {
  const shown = reasons.filter((reason, at) => all || at < SHORT_REASONS || reason.endsWith('by scale-up'));
  const hidden = reasons.length - shown.length;
  return [...marks, ...shown, ...(hidden > 0 ? [`${hidden} more with -o wide`] : [])].join('; ') || NONE;
}

/** On standard error, so that scripts still get only the table. A hub of an earlier release does not say. */
export function printCounted(workload: CountedWorkload | undefined): void {
  for (const { name, count, requests } of workload?.podSets ?? []) {
    const amounts = Object.entries(requests).map(
      ([resource, amount]) => `${resource}=${readableAmount(resource, parseFormatted(amount))}`,
    );
    const pods = count === 1 ? '1 pod' : `${count} pods, each`;
    console.error(printable(`Workload ${name}: ${pods} requesting ${amounts.join(', ') || 'nothing'}`));
  }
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
