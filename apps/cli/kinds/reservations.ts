import type { Reservation } from '#contracts/reservation.js';
import { readableAge } from '#domain/kubernetes/readable.js';
import { ageOf, listCell, NONE } from '../output/cells.js';
import { amountsText } from '../output/scope.js';
import type { Column } from '../output/table.js';
import type { Kind } from './kind.js';
import { LIFETIME_KEYS } from './sorting.js';

const GANG_COLUMNS: Column<Reservation>[] = [
  { header: 'COPIES', cell: ({ copies }) => copies?.toString() ?? NONE },
  {
    header: 'POD SETS',
    cell: ({ podSets = [] }) =>
      listCell(podSets.map(({ name, remaining, replicas }) => `${name}=${remaining}/${replicas}`)),
  },
];

export const reservations: Kind<Reservation> = {
  singular: 'reservation',
  plural: 'reservations',
  filters: ['cluster'],
  list: (client, { cluster }) => client.listReservations({ cluster }),
  get: (client, id) => client.getReservation(id),
  remove: (client, id) => client.releaseReservation(id),
  sortKeys: { ...LIFETIME_KEYS, cluster: ({ cluster }) => cluster },
  nameOf: ({ id }) => id,
  columns: (items) => [
    { header: 'ID', cell: ({ id }) => id },
    { header: 'CLUSTER', cell: ({ cluster }) => cluster },
    {
      header: 'WORKLOAD',
      cell: ({ workload: { kind, name } }) => [kind, name].filter(Boolean).join('/') || NONE,
    },
    {
      header: 'REMAINING',
      cell: ({ remaining, replicas }) => ({
        text: `${remaining}/${replicas}`,
        exact: `${remaining} of ${replicas}`,
      }),
    },
    ...(items.some(({ copies }) => copies) ? GANG_COLUMNS : []),
    ...(items.some(({ onNewNodes }) => onNewNodes)
      ? [{ header: 'ON NEW NODES', cell: ({ onNewNodes = 0 }: Reservation) => String(onNewNodes) }]
      : []),
    ...(items.some(({ team }) => team)
      ? [{ header: 'TEAM', cell: ({ team }: Reservation) => team ?? NONE }]
      : []),
    { header: 'AGE', cell: ({ createdAt }) => ageOf(createdAt) },
    { header: 'EXPIRES', cell: ({ expiresAt }) => readableAge(Date.parse(expiresAt) - Date.now()) },
    { header: 'NAMESPACE', cell: ({ workload }) => workload.namespace ?? NONE, wide: true },
    { header: 'NODE GROUP', cell: ({ nodeGroup }) => nodeGroup ?? NONE, wide: true },
    { header: 'HOLDS', cell: ({ resources }) => listCell(amountsText(resources)), wide: true },
    { header: 'CREATED BY', cell: (each) => each.creatorDescription ?? each.createdBy ?? NONE, wide: true },
  ],
};
