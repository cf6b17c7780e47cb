import type { Token } from '#contracts/token.js';
import { readableAge } from '#domain/kubernetes/readable.js';
import { ageOf, NONE } from '../output/cells.js';
import type { Cell } from '../output/table.js';
import type { Kind } from './kind.js';
import { LIFETIME_KEYS } from './sorting.js';

function expiryCell({ expiresAt }: Token): Cell {
  if (!expiresAt) return 'never';
  const left = Date.parse(expiresAt) - Date.now();
  return left > 0 ? readableAge(left) : { text: 'expired', colour: 'red' };
}

export const tokens: Kind<Token> = {
  singular: 'token',
  plural: 'tokens',
  filters: ['cluster'],
  async list(client, { cluster }) {
    const { items } = await client.listTokens();
    return { items: items.filter((token) => !cluster || token.cluster === cluster) };
  },
  remove: (client, id) => client.revokeToken(id),
  sortKeys: { ...LIFETIME_KEYS, role: ({ role }) => role, cluster: ({ cluster }) => cluster },
  nameOf: ({ id }) => id,
  columns: () => [
    { header: 'ID', cell: ({ id }) => id },
    { header: 'ROLE', cell: ({ role }) => role },
    { header: 'CLUSTER', cell: ({ cluster }) => cluster ?? NONE },
    { header: 'AGE', cell: ({ createdAt }) => ageOf(createdAt) },
    { header: 'EXPIRES', cell: expiryCell },
    { header: 'DESCRIPTION', cell: ({ description }) => description ?? NONE },
  ],
};
