import type { Usage } from '#contracts/usage.js';
import { parseFormatted } from '#domain/kubernetes/quantity.js';

/** Every figure of every resource, exact: CPU in cores and memory in bytes. */
function rowsOf({ items }: Usage, keyTitle: string): unknown[][] {
  const cellsOf = (
    resources: Usage['items'][number]['resources'] = {},
    suffix = '',
  ): [string, number | bigint][] =>
    Object.entries(resources).flatMap(([resource, figures]) =>
      Object.entries(figures).map(([figure, quantity]): [string, number | bigint] => {
        const amount = parseFormatted(quantity);
        return [`${resource} ${figure}${suffix}`, resource === 'cpu' ? Number(amount) / 1000 : amount];
      }),
    );
  const rows = items.map(
    ({ nodes, resources, stale }) =>
      new Map([
        ...(nodes === undefined ? [] : [['nodes', nodes] as const]),
        ...cellsOf(resources),
        ...cellsOf(stale?.resources, ' (stale)'),
      ]),
  );
  const headers = [...new Set(rows.flatMap((row) => [...row.keys()]))].sort();
  return [
    [keyTitle, ...headers],
    ...rows.map((row, index) => [items[index]!.key, ...headers.map((header) => row.get(header))]),
  ];
}

export async function downloadUsage(usage: Usage, keyTitle: string): Promise<void> {
  const { stringify } = await import('csv-stringify/browser/esm/sync');
  const text = stringify(rowsOf(usage, keyTitle), { escape_formulas: true });
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([text], { type: 'text/csv' }));
  link.download = 'usage.csv';
  link.click();
  URL.revokeObjectURL(link.href);
}
