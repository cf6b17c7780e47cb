import { workloadSchema } from '#contracts/workload.js';
import type { ClusterContents } from '#domain/cluster/cluster-contents.js';
import type { LabelSelector } from '#domain/kubernetes/objects.js';
import { readAtGrant } from '#domain/reservations/at-grant.js';
import { type StoredReservation, total } from '#domain/reservations/reservation.js';
import type { AssumedNodes } from '#domain/reservations/reserved-pods.js';
import { reservedWorkload, storedWorkloadOf } from '#domain/reservations/reserved-workload.js';

interface Options {
  id?: string;
  selector?: LabelSelector;
  topologyKey?: string;
  nodes?: AssumedNodes[];
  others?: StoredReservation[];
}

/** One copy of these pod sets, as it is read back after a grant. */
export function stored(
  contents: ClusterContents,
  sets: Record<string, [count: number, template: object]>,
  { id = 'r', selector, topologyKey, nodes, others = [] }: Options = {},
): StoredReservation {
  const podSets = Object.entries(sets).map(([name, [count, template]]) => ({
    ...workloadSchema.parse(template).podSets[0]!,
    name,
    count,
  }));
  const workload = storedWorkloadOf(
    { title: 'it', countSource: 'stated', warnings: [], podSets },
    { topologyKey },
  );
  const assumedNodes = nodes ?? podSets.map(() => []);
  const draft = { id, workload, copies: 1, selector: selector ?? null, assumedNodes };
  const none = podSets.map(() => 0);
  const reservation: StoredReservation = {
    ...draft,
    nodeGroup: null,
    replicas: total(podSets.map(({ count }) => count)),
    bound: 0,
    progress: { bound: none, pending: none },
    atGrant: readAtGrant(contents, draft, reservedWorkload(draft), others),
  };
  return JSON.parse(JSON.stringify(reservation)) as StoredReservation;
}
