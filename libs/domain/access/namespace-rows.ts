// Takes other namespaces' pods out of an answer, whatever its shape. They are rows in lists, each with a `namespace`.
import { addAmounts, type Amounts, formatAmounts } from '../kubernetes/pod-requests.js';
import { parseFormatted } from '../kubernetes/quantity.js';
import type { ResourceList } from '../kubernetes/objects.js';
import { getOrCreate } from '../lookup.js';
import { OTHER_KEYS } from '../usage/usage-key.js';

interface Row {
  namespace: string;
  pods: number;
  priority?: number;
  requests?: ResourceList;
  reasons?: string[];
}

/** Without their other rows these lists would say that no harm is done, so those are added up instead. */
const HARMS = new Set(['victims', 'stranded', 'withoutController']);

export const mayHaveNamespaceRows = (json: string): boolean => json.includes('"namespace":');

/** Takes and gives JSON. Undefined if the value itself is a row of another namespace. */
export function withinNamespaces(json: string, namespaces: ReadonlySet<string>): string | undefined {
  if (!mayHaveNamespaceRows(json)) return json;
  const isHidden = (value: unknown): value is Row => {
    const namespace = (value as Partial<Row> | null)?.namespace;
    return typeof namespace === 'string' && !namespaces.has(namespace);
  };
  const answer: unknown = JSON.parse(json, (field, value: unknown) => {
    if (!Array.isArray(value)) return value;
    const shown: unknown[] = value.filter((row) => !isHidden(row));
    return HARMS.has(field) ? [...shown, ...addedUp(value.filter(isHidden))] : shown;
  });
  return isHidden(answer) ? undefined : JSON.stringify(answer);
}

/** One row, or one for each priority. */
function addedUp(rows: Row[]): Row[] {
  const byPriority = new Map<number | undefined, Row[]>();
  for (const row of rows) getOrCreate(byPriority, row.priority, () => []).push(row);
  return Array.from(byPriority, ([priority, alike]) => {
    const requests: Amounts = new Map();
    for (const [resource, amount] of alike.flatMap((row) => Object.entries(row.requests ?? {})))
      addAmounts(requests, new Map([[resource, parseFormatted(amount)]]), 1);
    return {
      namespace: OTHER_KEYS,
      priority,
      pods: alike.reduce((sum, { pods }) => sum + pods, 0),
      requests: alike[0]!.requests && formatAmounts(requests),
      reasons: alike[0]!.reasons && [],
    };
  });
}
