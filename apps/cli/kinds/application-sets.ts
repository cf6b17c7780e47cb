import type { ApplicationSet } from '#contracts/application-set.js';
import { ageOf, listCell, NONE } from '../output/cells.js';
import { shareTexts } from '../output/shares.js';
import type { Kind } from './kind.js';

export const applicationSets: Kind<ApplicationSet> = {
  singular: 'application-set',
  plural: 'application-sets',
  shortNames: ['appset', 'appsets'],
  filters: [],
  async list(client) {
    const { items, warnings = [] } = await client.listApplicationSets();
    return {
      items,
      warnings: [
        ...warnings,
        ...items.flatMap((set) => (set.warnings ?? []).map((text) => `${set.name}: ${text}`)),
      ],
    };
  },
  remove: (client, nameOrId) => client.forgetApplicationSet(nameOrId),
  nameOf: ({ name }) => name,
  columns: (items) => [
    { header: 'NAME', cell: ({ name }) => name },
    ...(items.some(({ key }) => key)
      ? [{ header: 'KEY', cell: ({ key }: ApplicationSet) => key ?? NONE }]
      : []),
    { header: 'TEAM', cell: ({ team }) => team ?? NONE },
    { header: 'CLUSTERS', cell: ({ clusters }) => listCell(shareTexts(clusters)) },
    { header: 'CHANGED', cell: ({ changedAt }) => ageOf(changedAt) },
    { header: 'POLLED', cell: ({ polledAt }) => ageOf(polledAt) },
    { header: 'ID', cell: ({ id }) => id },
  ],
};
