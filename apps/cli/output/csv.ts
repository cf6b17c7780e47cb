import type { Cell, Column } from './table.js';
import { printable } from './terminal.js';

const NUMBER = /^-?\d+(\.\d+)?$/;

/** Every column, with exact values. Text that a spreadsheet would run as a formula gets a quote in front. */
export async function printCsv(rows: Cell[][]): Promise<void> {
  const { stringify } = await import('csv-stringify/sync');
  const texts = rows.map((row) =>
    row.map((cell) => printable(typeof cell === 'object' ? (cell.exact ?? cell.text) : (cell ?? '')).trim()),
  );
  process.stdout.write(
    stringify(texts, { cast: { string: (value) => ({ value, escape_formulas: !NUMBER.test(value) }) } }),
  );
}

export function csvColumns<Item>(columns: Column<Item>[]): Column<Item>[] {
  return columns.flatMap((column) => column.inCsv ?? [column]);
}
