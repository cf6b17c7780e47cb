import { type ComponentChildren, Fragment, type JSX } from 'preact';
import { param, setParams } from '../data/route.js';
import { grouped } from '../figures/words.js';
import { type SortKey, sortedBy } from './sorting.js';
import { useWidth } from './width.js';

/** With less than this for each column, the rows become cards. */
const LEAST_COLUMN_WIDTH = 116;

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ComponentChildren;
  /** Makes the column sortable. */
  sortKey?: (row: Row) => SortKey;
  /** Whether the first click puts the largest first. */
  largestFirst?: boolean;
  class?: string;
}

interface TableProps<Row> {
  label: string;
  /** Put before `sort` and `page` in the URL, where a page has several tables. */
  prefix?: string;
  columns: Column<Row>[];
  /** Text that goes under a row, across all the columns. */
  below?: (row: Row) => ComponentChildren;
  rows: readonly Row[];
  keyOf: (row: Row) => string;
  /** A column's title in lower case, with "-" in front for descending. */
  defaultSort?: string;
  pageSize?: number;
}

const idOf = ({ title }: { title: string }): string => title.toLowerCase().replaceAll(' ', '-');

export function Table<Row>(props: TableProps<Row>): JSX.Element {
  const { label, prefix = '', columns, below, rows, keyOf, defaultSort = '', pageSize = 50 } = props;
  const [element, width] = useWidth();
  const [sortParam, pageParam] = [`${prefix}sort`, `${prefix}page`];
  const sort = param(sortParam) ?? defaultSort;
  const descending = sort.startsWith('-');
  const sorter = columns.find((column) => idOf(column) === sort.replace(/^-/, ''));
  const pages = Math.ceil(rows.length / pageSize);
  const page = Math.max(1, Math.min(pages, parseInt(param(pageParam) ?? '') || 1));
  const first = (page - 1) * pageSize;
  const ordered = sorter?.sortKey ? sortedBy(rows, sorter.sortKey, descending) : rows;
  const shown = ordered.slice(first, first + pageSize);

  function sortBy(column: Column<Row>): void {
    const down = column === sorter ? !descending : column.largestFirst;
    setParams({ [sortParam]: `${down ? '-' : ''}${idOf(column)}`, [pageParam]: undefined });
  }

  const turn = (title: string, to: number): JSX.Element => (
    <button type="button" disabled={to < 1 || to > pages} onClick={() => setParams({ [pageParam]: `${to}` })}>
      {title}
    </button>
  );

  return (
    <div ref={element}>
      <table
        aria-label={label}
        style={{ '--columns': columns.length }}
        class={width < Math.max(480, columns.length * LEAST_COLUMN_WIDTH) ? 'stacked' : 'ruled'}
      >
        <thead>
          <tr>
            {columns.map((column) => (
              <th
                key={column.title}
                scope="col"
                class={column.class}
                aria-sort={column === sorter ? (descending ? 'descending' : 'ascending') : undefined}
              >
                {column.sortKey ? (
                  <button type="button" onClick={() => sortBy(column)}>
                    {column.title}
                  </button>
                ) : (
                  column.title
                )}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((row) => (
            <Fragment key={keyOf(row)}>
              <tr>
                {columns.map((column) => (
                  <td key={column.title} class={column.class} data-title={column.title}>
                    {column.cell(row)}
                  </td>
                ))}
              </tr>
              {below && (
                <tr class="below">
                  <td colSpan={columns.length}>{below(row)}</td>
                </tr>
              )}
            </Fragment>
          ))}
        </tbody>
      </table>
      {pages > 1 && (
        <nav class="pager" aria-label={`Pages of ${label}`}>
          <span class="muted">
            {grouped(first + 1)}–{grouped(first + shown.length)} of {grouped(rows.length)}
          </span>
          {turn('Previous', page - 1)}
          {turn('Next', page + 1)}
        </nav>
      )}
    </div>
  );
}
