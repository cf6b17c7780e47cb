import { CORDONED, READY, VIRTUAL } from '../cluster/node-columns.js';
import type { NodeTable } from '../cluster/node-table.js';
import type { Amounts } from '../kubernetes/pod-requests.js';
import { formatAmount, type Quantity } from '../kubernetes/quantity.js';
import type { SparseAmounts } from '../cluster/sparse-amounts.js';

export const NODE_FIGURES = ['total', 'allocatable', 'requested', 'available', 'schedulable'] as const;
export const CLUSTER_FIGURES = [...NODE_FIGURES, 'pending'] as const;

/** One resource, summed over some nodes. */
export type NodeFigures = Record<(typeof NODE_FIGURES)[number], Quantity>;
export type ClusterFigures = Record<(typeof CLUSTER_FIGURES)[number], Quantity>;

/** Listed even without nodes, so that an empty cluster reads zero rather than unknown. */
const ALWAYS_LISTED = ['cpu', 'memory', 'pods'];

/** Ready, not cordoned, and with a free pod slot. */
export function isSchedulable(table: NodeTable, node: number): boolean {
  return (table.nodes.flags[node]! & (READY | CORDONED)) === READY && table.available('pods')[node]! > 0;
}

/** Sums the nodes at these positions. Virtual nodes advertise made-up capacity, so they are left out. */
export function nodeFigures(table: NodeTable, positions: readonly number[]): Record<string, NodeFigures> {
  const { flags, capacity, allocatable } = table.nodes;
  const counted = positions.filter((node) => !(flags[node]! & VIRTUAL));
  const isCounted = new Set(counted);
  /** Goes through the shorter of the two lists: a resource may be on few nodes, and a group may have few. */
  const holding = (amounts?: SparseAmounts): number[] => {
    if (!amounts) return [];
    return amounts.nodes.length < counted.length
      ? Array.from(amounts.nodes).filter((node) => isCounted.has(node))
      : counted.filter((node) => amounts.at(node) !== undefined);
  };
  const offered = [...capacity, ...allocatable].filter(([, amounts]) => holding(amounts).length > 0);
  const resources = new Set([...ALWAYS_LISTED, ...offered.map(([resource]) => resource)].sort());

  return Object.fromEntries(
    Array.from(resources, (resource) => {
      const sum = (nodes: number[], amountOn: (node: number) => bigint | undefined): Quantity =>
        formatAmount(
          resource,
          nodes.reduce((total, node) => total + (amountOn(node) ?? 0n), 0n),
        );
      const sumOf = (amounts?: SparseAmounts): Quantity => sum(holding(amounts), (node) => amounts?.at(node));
      const free = (node: number): bigint => table.availableOn(node, resource);
      const offering = holding(allocatable.get(resource));
      const figures: NodeFigures = {
        total: sumOf(capacity.get(resource)),
        allocatable: sumOf(allocatable.get(resource)),
        requested: sumOf(table.requested.get(resource)),
        available: sum(offering, free),
        schedulable: sum(
          offering.filter((node) => isSchedulable(table, node)),
          free,
        ),
      };
      return [resource, figures];
    }),
  );
}

export function clusterFigures(table: NodeTable, pending: Amounts): Record<string, ClusterFigures> {
  return Object.fromEntries(
    Object.entries(nodeFigures(table, [...table.nodes.flags.keys()])).map(([resource, figures]) => [
      resource,
      { ...figures, pending: formatAmount(resource, pending.get(resource) ?? 0n) },
    ]),
  );
}
