import type { Reservation } from '#contracts/reservation.js';
import { readableAge } from '#domain/kubernetes/readable.js';
import { labelTexts, NONE } from '../output/cells.js';
import { amountsText } from '../output/scope.js';
import { field, section } from '../output/sections.js';
import { alignRows } from '../output/table.js';

export function describeReservation(reservation: Reservation): string {
  const { id, cluster, workload, team, createdBy, creatorDescription, createdAt, expiresAt } = reservation;
  const { replicas, remaining, copies, nodeGroup, onNewNodes, selector, podLabels, podSets } = reservation;
  const creator = creatorDescription ? `${creatorDescription} (${createdBy})` : createdBy;
  const optional = (title: string, value: string | number | undefined): string[][] =>
    value ? [[title, String(value)]] : [];
  return [
    ...alignRows([
      ['ID:', id],
      ['Cluster:', cluster],
      ['Workload:', [workload.kind, workload.name].filter(Boolean).join('/') || NONE],
      ['Namespace:', workload.namespace ?? NONE],
      ['Team:', team ?? NONE],
      ['Created by:', creator ?? 'not recorded'],
      ['Created:', createdAt],
      ['Expires:', `${expiresAt} (in ${readableAge(Date.parse(expiresAt) - Date.now())})`],
      ['Pods:', `${remaining} of ${replicas} still held`],
      ...optional('Copies:', copies),
      ...optional('Node group:', nodeGroup),
      ...optional('On new nodes:', onNewNodes),
      ...field('Holds:', amountsText(reservation.resources)),
      ...(selector
        ? field('Selector:', [JSON.stringify(selector)])
        : field('Pod labels:', labelTexts(podLabels))),
    ]),
    ...section(
      'Pod sets:',
      ['NAME', 'STILL HELD', 'EACH REQUESTS'],
      (workload.podSets ?? []).map(({ name, requests }, index) => {
        const progress = podSets?.[index] ?? reservation;
        return [
          name || NONE,
          `${progress.remaining} of ${progress.replicas}`,
          amountsText(requests).join(',') || NONE,
        ];
      }),
    ),
  ].join('\n');
}
