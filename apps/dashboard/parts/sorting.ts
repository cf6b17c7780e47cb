export type SortKey = string | number | bigint | undefined;

/** Puts prod-2 before prod-10, and v1.9 before v1.34. */
const collator = new Intl.Collator('en', { numeric: true });

/** Stable. A row without a key is not a zero, so it comes last in both directions. */
export function sortedBy<Row>(rows: readonly Row[], keyOf: (row: Row) => SortKey, descending = false): Row[] {
  return rows
    .map((row) => ({ row, key: keyOf(row) }))
    .sort(({ key: a }, { key: b }) => {
      if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined);
      const order = typeof a === 'string' ? collator.compare(a, String(b)) : Number(a) - Number(b);
      return descending ? -order : order;
    })
    .map(({ row }) => row);
}
