// Requested of allocatable, as in `6.72/12 (56%)`.
import type { ClusterNode } from '#contracts/cluster.js';
import type { ResourceList } from '#domain/kubernetes/objects.js';
import { percentage, readableAmount } from '#domain/kubernetes/readable.js';
import { amountColumn, amountOf, shownResources } from './cells.js';
import { sharesText } from './gpu-shares.js';
import type { Cell, Column } from './table.js';

interface Usage extends Pick<ClusterNode, 'requested' | 'allocatable' | 'timeSliced'> {
  reserved?: ResourceList;
}

/** CPU, MEMORY, GPU and MIG if any item has them, and with `-o wide` PODS. */
export function usageColumns<Item>(items: Item[], usageOf: (item: Item) => Usage): Column<Item>[] {
  const usages = items.map(usageOf);
  const figures = [
    'requested',
    'allocatable',
    ...(usages.some(({ reserved }) => reserved) ? (['reserved'] as const) : []),
  ] as const;
  return [...shownResources(usages.map(({ allocatable }) => allocatable)), 'pods'].map((resource) => ({
    header: resource.toUpperCase(),
    cell: (item) => usageCell(resource, usageOf(item)),
    wide: resource === 'pods',
    inCsv: [
      ...figures.map((figure) => amountColumn(figure, resource, (item: Item) => usageOf(item)[figure])),
      ...(resource === 'gpu' && usages.some(({ timeSliced }) => timeSliced)
        ? [
            {
              header: 'TIME-SLICED',
              cell: (item: Item) => sharesText(usageOf(item).timeSliced, usageOf(item).allocatable),
            },
          ]
        : []),
    ],
  }));
}

function usageCell(resource: string, usage: Usage): Cell {
  const allocatable = amountOf(resource, usage.allocatable);
  if (allocatable === undefined) return undefined;
  const [requested = 0n, reserved = 0n] = [usage.requested, usage.reserved].map((list) =>
    amountOf(resource, list),
  );
  const text = `${readableAmount(resource, requested)}/${readableAmount(resource, allocatable)}`;
  const share = percentage(requested, allocatable);
  if (share === undefined) return text;
  const taken = percentage(requested + reserved, allocatable)!;
  const remarks = [
    `${share}%`,
    reserved > 0n && `${taken}% with reserved`,
    resource === 'gpu' && sharesText(usage.timeSliced, usage.allocatable),
  ];
  return {
    text: `${text} (${remarks.filter(Boolean).join(', ')})`,
    colour: taken >= 90 ? 'red' : taken >= 75 ? 'yellow' : undefined,
  };
}
