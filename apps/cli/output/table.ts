import { type Colour, coloured, printable } from './terminal.js';

/** Undefined is a figure that has never been observed. It is shown as a dash, never as zero. */
export type Cell =
  | string
  | undefined
  | { text: string; colour?: Colour; /** For CSV, where `text` is rounded. */ exact?: string };

export interface Column<Item> {
  header: string;
  cell(item: Item): Cell;
  /** Only with `-o wide`. */
  wide?: boolean;
  /** In its place in CSV, where a cell holds one value. */
  inCsv?: Column<Item>[];
}

export interface TableOptions {
  wide?: boolean;
  headers?: boolean;
}

const GAP = 3;

export function renderTable<Item>(
  columns: Column<Item>[],
  items: Item[],
  { wide = false, headers = true }: TableOptions = {},
): string[] {
  const shown = columns.filter((column) => wide || !column.wide);
  const rows = items.map((item) => shown.map((column) => column.cell(item)));
  return alignRows(headers ? [shown.map(({ header }) => header), ...rows] : rows);
}

/** `widths` grows to fit, so that rows printed later can line up with these. */
export function alignRows(rows: Cell[][], widths: number[] = []): string[] {
  const measured = rows.map((row) =>
    row.map((cell, index) => {
      const { text, colour } = typeof cell === 'object' ? cell : { text: cell ?? '-', colour: undefined };
      widths[index] = Math.max(widths[index] ?? 0, text.length);
      return { text: printable(text), colour };
    }),
  );
  return measured.map((row) =>
    row
      .map(
        ({ text, colour }, index) => coloured(text, colour) + ' '.repeat(widths[index]! + GAP - text.length),
      )
      .join('')
      .trimEnd(),
  );
}
