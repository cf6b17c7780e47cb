import { quoted } from '#domain/invalid-input.js';
import { parseQuantity } from '#domain/kubernetes/quantity.js';
import { UsageError } from '../exit-codes.js';
import type { Kind, SortKeys, SortValue } from './kind.js';

const FIGURE_OF_RESOURCE =
  /^(total|allocatable|requested|available|schedulable|pending|untainted|reserved)-(.+)$/;

/** Splits a key such as `available-cpu` or `requested-nvidia.com/gpu`. */
export function parseFigureKey(key: string): { figure: string; resource: string } | undefined {
  const [, figure, resource] = FIGURE_OF_RESOURCE.exec(key) ?? [];
  return figure && resource ? { figure, resource } : undefined;
}

/** Sort keys for objects that have a creation time and may expire. */
export const LIFETIME_KEYS: SortKeys<{ createdAt: string; expiresAt?: string }> = {
  age: ({ createdAt }) => -Date.parse(createdAt),
  expires: ({ expiresAt }) => (expiresAt ? Date.parse(expiresAt) : undefined),
};

/** As the hub sorts clusters: "-" reverses, and items without the value come last either way. */
export function sorterOf<Item>(kind: Kind<Item>, sortBy: string): (items: Item[]) => Item[] {
  const key = sortBy.replace(/^-/, '');
  const sign = key === sortBy ? 1 : -1;
  const valueOf = readerOf(kind, key);
  return (items) =>
    items
      .map((item) => ({ item, value: valueOf(item) }))
      .sort(({ value: a }, { value: b }) => {
        if (a === b) return 0;
        if (a === undefined || b === undefined) return a === undefined ? 1 : -1;
        return a < b ? -sign : sign;
      })
      .map(({ item }) => item);
}

function readerOf<Item>(kind: Kind<Item>, key: string): (item: Item) => SortValue {
  const keys = new Map(Object.entries({ name: (item: Item) => kind.nameOf(item), ...kind.sortKeys }));
  const read = keys.get(key);
  if (read) return read;

  const { figures } = kind;
  const wanted = parseFigureKey(key);
  if (wanted && figures?.names.includes(wanted.figure)) {
    return (item) => {
      const quantity = figures.of(item, wanted.figure, wanted.resource);
      return typeof quantity === 'string' ? parseQuantity(quantity) : undefined;
    };
  }
  const known = [...keys.keys(), ...(figures?.names ?? []).map((figure) => `${figure}-RESOURCE`)];
  throw new UsageError(`${kind.plural} sort by ${known.join(', ')}, not ${quoted(key)}`);
}
