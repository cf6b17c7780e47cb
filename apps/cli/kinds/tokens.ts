import type { Token } from '#contracts/token.js';
import { readableAge } from '#domain/kubernetes/readable.js';
import { ageOf, NONE } from '../output/cells.js';
import { scopeTexts } from '../output/scope.js';
import type { Cell, Column } from '../output/table.js';
import type { Kind } from './kind.js';
import { LIFETIME_KEYS } from './sorting.js';

function expiryCell({ expiresAt }: Token): Cell {
  if (!expiresAt) return 'never';
  const left = Date.parse(expiresAt) - Date.now();
  return left > 0 ? readableAge(left) : { text: 'expired', colour: 'red' };
}

const SCOPE_COLUMNS: Column<Token>[] = [
  { header: 'TEAM', cell: ({ team }) => team ?? NONE },
  { header: 'SCOPE', cell: (token) => scopeTexts(token).join('; ') || NONE },
];

export const tokens: Kind<Token> = {
  singular: 'token',
  plural: 'tokens',
  filters: ['cluster'],
  async list(client, { cluster }) {
    const { items, warnings } = await client.listTokens();
    return { items: items.filter((token) => !cluster || token.cluster === cluster), warnings };
  },
  remove: (client, id) => client.revokeToken(id),
  sortKeys: { ...LIFETIME_KEYS, role: ({ role }) => role, cluster: ({ cluster }) => cluster },
  nameOf: ({ id }) => id,
  columns: (items) => [
    { header: 'ID', cell: ({ id }) => id },
    { header: 'ROLE', cell: ({ role }) => role },
    { header: 'CLUSTER', cell: ({ cluster }) => cluster ?? NONE },
    { header: 'AGE', cell: ({ createdAt }) => ageOf(createdAt) },
    { header: 'EXPIRES', cell: expiryCell },
    { header: 'DESCRIPTION', cell: ({ description }) => description ?? NONE },
    { header: 'LAST USED', cell: ({ lastUsedAt }) => (lastUsedAt ? ageOf(lastUsedAt) : NONE) },
    ...(items.some((token) => token.team ?? scopeTexts(token)[0]) ? SCOPE_COLUMNS : []),
  ],
};
