import { CORDONED, READY, VIRTUAL } from './node-columns.js';
import type { NodeMask } from './node-set.js';
import type { NodeTable } from './node-table.js';
import type { Amounts } from './pod-requests.js';
import { formatAmount, type Quantity } from './quantity.js';

export const NODE_FIGURES = ['total', 'allocatable', 'requested', 'available', 'schedulable'] as const;
export const CLUSTER_FIGURES = [...NODE_FIGURES, 'pending'] as const;

/** One resource, summed over some nodes. */
export type NodeFigures = Record<(typeof NODE_FIGURES)[number], Quantity>;
export type ClusterFigures = Record<(typeof CLUSTER_FIGURES)[number], Quantity>;

/** Listed even without nodes, so that an empty cluster reads zero rather than unknown. */
const ALWAYS_LISTED = ['cpu', 'memory', 'pods'];

/** Sums the nodes in the mask, or all. Virtual nodes advertise made-up capacity, so they are left out. */
export function nodeFigures(table: NodeTable, mask?: NodeMask): Record<string, NodeFigures> {
  const { flags, capacity, allocatable } = table.nodes;
  const freeSlots = table.available('pods');
  const counted = (node: number): boolean => !(flags[node]! & VIRTUAL) && mask?.[node] !== 0;
  const open = (node: number): boolean =>
    (flags[node]! & (READY | CORDONED)) === READY && freeSlots[node]! > 0;

  const offered = [...capacity, ...allocatable].filter(([, { nodes }]) => nodes.some(counted));
  const resources = new Set([...ALWAYS_LISTED, ...offered.map(([resource]) => resource)].sort());

  return Object.fromEntries(
    Array.from(resources, (resource) => {
      let available = 0n;
      let schedulable = 0n;
      for (const node of allocatable.get(resource)?.nodes ?? []) {
        if (!counted(node)) continue;
        const free = table.availableOn(node, resource);
        available += free;
        if (open(node)) schedulable += free;
      }
      const format = (amount = 0n): Quantity => formatAmount(resource, amount);
      const figures: NodeFigures = {
        total: format(capacity.get(resource)?.sum(counted)),
        allocatable: format(allocatable.get(resource)?.sum(counted)),
        requested: format(table.requested.get(resource)?.sum(counted)),
        available: format(available),
        schedulable: format(schedulable),
      };
      return [resource, figures];
    }),
  );
}

export function clusterFigures(table: NodeTable, pending: Amounts): Record<string, ClusterFigures> {
  return Object.fromEntries(
    Object.entries(nodeFigures(table)).map(([resource, figures]) => [
      resource,
      { ...figures, pending: formatAmount(resource, pending.get(resource) ?? 0n) },
    ]),
  );
}
