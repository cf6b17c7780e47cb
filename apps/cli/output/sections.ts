// The parts of what `describe` prints.
import { NONE } from './cells.js';
import { alignRows, type Cell } from './table.js';

/** Rows for `alignRows`, with one value on each. */
export function field(title: string, [first = NONE, ...rest]: string[]): Cell[][] {
  return [[title, first], ...rest.map((text) => ['', text])];
}

export function section(title: string, headers: string[], rows: Cell[][]): string[] {
  return [
    '',
    title,
    ...(rows.length > 0 ? alignRows([headers, ...rows]) : [NONE]).map((line) => `  ${line}`),
  ];
}
