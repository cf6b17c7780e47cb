import type { ClusterState } from '../cluster/cluster-state.js';
import { CORDONED, READY, VIRTUAL } from '../cluster/node-info.js';
import type { Amounts } from '../kubernetes/pod-requests.js';
import { formatAmount, type Quantity } from '../kubernetes/quantity.js';
import { doesNotTolerate } from '../kubernetes/taints.js';
import { getOrCreate } from '../lookup.js';
import { compareText } from '../ordering.js';

const FIRST_FIGURES = ['total', 'allocatable', 'requested', 'available', 'schedulable'] as const;
export const NODE_FIGURES = [...FIRST_FIGURES, 'untainted'] as const;
/** Those that a worker stores. History keeps them by position, so a new one goes at the end. */
export const STORED_FIGURES = [...FIRST_FIGURES, 'pending', 'untainted'] as const;
/** `reserved` does not come from snapshots. An api process adds it. */
export const CLUSTER_FIGURES = [...STORED_FIGURES, 'reserved'] as const;

/** One resource, summed over some nodes. */
export type NodeFigures = Record<(typeof NODE_FIGURES)[number], Quantity>;
/** What an earlier release stored has no `untainted`, and history has no `reserved`. */
export type ClusterFigures = Record<(typeof FIRST_FIGURES)[number] | 'pending', Quantity> & {
  untainted?: Quantity;
  reserved?: Quantity;
};

/** Listed even without nodes, so that an empty cluster reads zero rather than unknown. */
const ALWAYS_LISTED = ['cpu', 'memory', 'pods'];
/** Each one is in every answer about the cluster, in its history and in eight metric series. */
export const MAX_LISTED_RESOURCES = 256;

type Sums = Record<(typeof STORED_FIGURES)[number], bigint> & {
  /** How often it is in a node's capacity or allocatable. */
  offers: number;
};

function noSums(): Sums {
  return {
    total: 0n,
    allocatable: 0n,
    requested: 0n,
    available: 0n,
    schedulable: 0n,
    pending: 0n,
    untainted: 0n,
    offers: 0,
  };
}

/** The figures of some nodes, to which a node can be added and from which it can be taken away again. */
export class FigureSums {
  private readonly sums = new Map<string, Sums>();
  /** The resources that some node offers. */
  private readonly offered = new Set<string>();

  /** Virtual nodes advertise made-up capacity, so they are left out. */
  addNode(state: ClusterState, slot: number, sign: 1 | -1): void {
    const node = state.nodes.at(slot);
    if (!node || node.flags & VIRTUAL) return;
    const signed = (amount: bigint): bigint => (sign > 0 ? amount : -amount);
    const requested = state.requestsOn(slot);
    const isSchedulable = (node.flags & (READY | CORDONED)) === READY && state.availableOn(slot, 'pods') > 0n;
    const isUntainted = isSchedulable && !node.taints?.some((taint) => doesNotTolerate(taint, []));

    for (const [resource, amount] of node.capacity) this.offer(resource, sign).total += signed(amount);
    for (const [resource, amount] of requested) this.sumsOf(resource).requested += signed(amount);
    for (const [resource, amount] of node.allocatable) {
      const sums = this.offer(resource, sign);
      const available = amount - (requested.get(resource) ?? 0n);
      sums.allocatable += signed(amount);
      if (available <= 0n) continue;
      sums.available += signed(available);
      if (isSchedulable) sums.schedulable += signed(available);
      if (isUntainted) sums.untainted += signed(available);
    }
  }

  addPending(requests: Amounts, count: number): void {
    for (const [resource, each] of requests) this.sumsOf(resource).pending += each * BigInt(count);
  }

  /** Of the resources that are listed, in order of name. `all` adds those that are requested and not offered. */
  figures<Figure extends (typeof STORED_FIGURES)[number]>(
    names: readonly Figure[],
    which: 'listed' | 'all' = 'listed',
  ): Record<string, Record<Figure, Quantity>> {
    return Object.fromEntries(
      (which === 'all' ? [...this.sums.keys()] : this.byRank().slice(0, MAX_LISTED_RESOURCES))
        .sort()
        .map((resource) => {
          const sums = this.sumsOf(resource);
          const figures = names.map((name) => [name, formatAmount(resource, sums[name])]);
          return [resource, Object.fromEntries(figures) as Record<Figure, Quantity>];
        }),
    );
  }

  /** The resources past the limit, which are those that the fewest nodes offer. */
  unlisted(): string[] {
    return this.byRank().slice(MAX_LISTED_RESOURCES);
  }

  private byRank(): string[] {
    const others = [...this.offered].filter((resource) => !ALWAYS_LISTED.includes(resource));
    others.sort((a, b) => this.sumsOf(b).offers - this.sumsOf(a).offers || compareText(a, b));
    return [...ALWAYS_LISTED, ...others];
  }

  private offer(resource: string, sign: number): Sums {
    const sums = this.sumsOf(resource);
    if (sums.offers === 0) this.offered.add(resource);
    if ((sums.offers += sign) === 0) this.offered.delete(resource);
    return sums;
  }

  private sumsOf(resource: string): Sums {
    return getOrCreate(this.sums, resource, noSums);
  }
}

/** Sums the nodes in these slots. */
export function nodeFigures(
  state: ClusterState,
  slots: Iterable<number>,
  which?: 'all',
): Record<string, NodeFigures> {
  const sums = new FigureSums();
  for (const slot of slots) sums.addNode(state, slot, 1);
  return sums.figures(NODE_FIGURES, which);
}

/** A cluster's stored figures, with what its reservations hold. */
export function withReservedFigure(
  stored: Record<string, ClusterFigures>,
  reserved: Amounts,
): Record<string, ClusterFigures> {
  return Object.fromEntries(
    Object.entries(stored).map(([resource, figures]) => [
      resource,
      { ...figures, reserved: formatAmount(resource, reserved.get(resource) ?? 0n) },
    ]),
  );
}

/** The figures of DRA devices. */
export const DEVICE_FIGURES = ['total', 'allocated', 'available'] as const;
