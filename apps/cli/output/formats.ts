import { type Command, Option } from 'commander';
import { csvColumns, printCsv } from './csv.js';
import { type Column, renderTable } from './table.js';
import { printable, printableJson } from './terminal.js';

const FORMATS = ['json', 'yaml', 'wide', 'name', 'csv'] as const;
type Format = (typeof FORMATS)[number];

export interface OutputFlags {
  output?: Format;
  /** False with --no-headers. */
  headers?: boolean;
}

/** One answer, in the shapes that the formats need. */
export interface View<Item> {
  /** What JSON and YAML print: the API's exact values. */
  data: unknown;
  items: Item[];
  columns: Column<Item>[];
  nameOf: (item: Item) => string;
  /** Said on standard error in place of an empty table. */
  whenEmpty: string;
}

export function outputOption(formats: readonly string[] = FORMATS): Option {
  return new Option('-o, --output <format>', 'output format').choices(formats);
}

export function addOutputFlags(command: Command, ...more: string[]): Command {
  return command
    .addOption(outputOption([...FORMATS, ...more]))
    .option('--no-headers', "leave out the table's header");
}

export async function printData(data: unknown, format: 'json' | 'yaml'): Promise<void> {
  if (format === 'json') return console.log(printableJson(data));
  const { dump } = await import('js-yaml');
  process.stdout.write(dump(data, { lineWidth: -1, noRefs: true, skipInvalid: true }));
}

/** As YAML documents, which `apply -f` reads. */
export async function printDocuments(documents: readonly object[]): Promise<void> {
  for (const document of documents) {
    process.stdout.write('---\n');
    await printData(document, 'yaml');
  }
}

export async function printView<Item>(view: View<Item>, { output, headers }: OutputFlags): Promise<void> {
  if (output === 'json' || output === 'yaml') return printData(view.data, output);
  if (output === 'csv') {
    const columns = csvColumns(view.columns);
    const rows = view.items.map((item) => columns.map((column) => column.cell(item)));
    return printCsv(headers === false ? rows : [columns.map(({ header }) => header), ...rows]);
  }
  if (view.items.length === 0) return console.error(view.whenEmpty);
  const lines =
    output === 'name'
      ? view.items.map((item) => printable(view.nameOf(item)))
      : renderTable(view.columns, view.items, { wide: output === 'wide', headers });
  console.log(lines.join('\n'));
}
