import type { ClusterState } from '../cluster/cluster-state.js';
import type { Amounts } from '../kubernetes/pod-requests.js';
import { formatAmount, type Quantity } from '../kubernetes/quantity.js';
import { getOrCreate } from '../lookup.js';
import { compareText } from '../ordering.js';
import { byOpenness, type Openness } from './openness.js';

const FIRST_FIGURES = ['total', 'allocatable', 'requested', 'available', 'schedulable'] as const;
/** Those that snapshots give of any set of nodes. */
const REPORTED_FIGURES = [...FIRST_FIGURES, 'untainted'] as const;
export const NODE_FIGURES = [...REPORTED_FIGURES, 'reserved'] as const;
/** Those that a worker stores. History keeps them by position, so a new one goes at the end. */
export const STORED_FIGURES = [...FIRST_FIGURES, 'pending', 'untainted'] as const;
/** `reserved` does not come from snapshots. An api process adds it. */
export const CLUSTER_FIGURES = [...STORED_FIGURES, 'reserved'] as const;

/** One resource, summed over some nodes. */
export type NodeFigures = Record<(typeof REPORTED_FIGURES)[number], Quantity> & { reserved?: Quantity };
/** By slot. Undefined where it cannot be worked out. */
export type ReservedByNode = ReadonlyMap<number, Amounts> | undefined;
/** What an earlier release stored has no `untainted`, and history has no `reserved`. */
export type ClusterFigures = Record<(typeof FIRST_FIGURES)[number] | 'pending', Quantity> & {
  untainted?: Quantity;
  reserved?: Quantity;
};

/** Listed even without nodes, so that an empty cluster reads zero rather than unknown. */
const ALWAYS_LISTED = ['cpu', 'memory', 'pods'];
/** Each one is in every answer about the cluster, in its history and in eight metric series. */
export const MAX_LISTED_RESOURCES = 256;

type Slots = readonly number[] | Int32Array;
type Figure = (typeof CLUSTER_FIGURES)[number];

type Sums = Record<Figure, bigint> & {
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
    reserved: 0n,
    offers: 0,
  };
}

const noOffers = (): { amount: bigint; offers: number } => ({ amount: 0n, offers: 0 });

function addAvailable(sums: Sums, openness: Openness, amount: bigint): void {
  sums.available += amount;
  if (openness !== 'closed') sums.schedulable += amount;
  if (openness === 'open') sums.untainted += amount;
}

/** The figures of some nodes, to which a node can be added and from which it can be taken away again. */
export class FigureSums {
  private readonly sums = new Map<string, Sums>();
  /** The resources that some node offers. */
  private readonly offered = new Set<string>();

  addNodes(state: ClusterState, slots: Iterable<number>, sign: 1 | -1): void {
    for (const [openness, some] of byOpenness(state, slots)) {
      this.addSizes(state, some, openness, sign);
      this.addRequested(state, some, openness, BigInt(sign));
    }
  }

  addPending(requests: Amounts, count: number): void {
    for (const [resource, each] of requests) this.sumsOf(resource).pending += each * BigInt(count);
  }

  addReserved(amounts: Amounts): void {
    for (const [resource, amount] of amounts) this.sumsOf(resource).reserved += amount;
  }

  /** Also of the resources that are not listed. */
  get byResource(): ReadonlyMap<string, Readonly<Record<Figure, bigint>>> {
    return this.sums;
  }

  /** Of the resources that are listed, in order of name. */
  figures<Name extends Figure>(names: readonly Name[]): Record<string, Record<Name, Quantity>> {
    return Object.fromEntries(
      this.byRank()
        .slice(0, MAX_LISTED_RESOURCES)
        .sort()
        .map((resource) => {
          const sums = this.sumsOf(resource);
          const figures = names.map((name) => [name, formatAmount(resource, sums[name])]);
          return [resource, Object.fromEntries(figures) as Record<Name, Quantity>];
        }),
    );
  }

  /** The resources past the limit, which are those that the fewest nodes offer. */
  unlisted(): string[] {
    return this.byRank().slice(MAX_LISTED_RESOURCES);
  }

  /** Nodes of one size share their lists of amounts, so each list is read once. */
  private addSizes(state: ClusterState, slots: readonly number[], openness: Openness, sign: number): void {
    for (const kind of ['capacity', 'allocatable'] as const) {
      const sizes = new Map<Amounts, number>();
      for (const slot of slots) {
        const list = state.nodes.at(slot)![kind];
        sizes.set(list, (sizes.get(list) ?? 0) + sign);
      }
      const all = new Map<string, { amount: bigint; offers: number }>();
      for (const [list, nodes] of sizes) {
        const times = BigInt(nodes);
        for (const [resource, amount] of list) {
          const sum = getOrCreate(all, resource, noOffers);
          sum.amount += amount * times;
          sum.offers += nodes;
        }
      }
      for (const [resource, { amount, offers }] of all) {
        const sums = this.offer(resource, offers);
        sums[kind === 'capacity' ? 'total' : kind] += amount;
        if (kind === 'allocatable') addAvailable(sums, openness, amount);
      }
    }
  }

  private addRequested(
    state: ClusterState,
    slots: readonly number[],
    openness: Openness,
    sign: bigint,
  ): void {
    for (const [resource, some] of state.nodesRequesting(slots)) {
      let [requested, excess] = [0n, 0n];
      for (const slot of some) {
        const amount = state.requestedOn(slot, resource);
        const allocatable = state.nodes.at(slot)!.allocatable.get(resource) ?? 0n;
        requested += amount;
        if (amount > allocatable) excess += amount - allocatable;
      }
      if (requested === 0n) continue;
      const sums = this.sumsOf(resource);
      sums.requested += requested * sign;
      // What a node is overcommitted by takes nothing from the others.
      addAvailable(sums, openness, (excess - requested) * sign);
    }
  }

  private byRank(): string[] {
    const others = [...this.offered].filter((resource) => !ALWAYS_LISTED.includes(resource));
    others.sort((a, b) => this.sumsOf(b).offers - this.sumsOf(a).offers || compareText(a, b));
    return [...ALWAYS_LISTED, ...others];
  }

  private offer(resource: string, offers: number): Sums {
    const sums = this.sumsOf(resource);
    if (sums.offers === 0) this.offered.add(resource);
    if ((sums.offers += offers) === 0) this.offered.delete(resource);
    return sums;
  }

  private sumsOf(resource: string): Sums {
    return getOrCreate(this.sums, resource, noSums);
  }
}

export function sumNodes(state: ClusterState, slots: Slots, reserved: ReservedByNode): FigureSums {
  const sums = new FigureSums();
  sums.addNodes(state, slots, 1);
  for (const slot of slots) {
    const held = reserved?.get(slot);
    if (held) sums.addReserved(held);
  }
  return sums;
}

/** Those of the sums that mean something. */
export function knownFigures(reserved: ReservedByNode): readonly (typeof NODE_FIGURES)[number][] {
  return reserved ? NODE_FIGURES : REPORTED_FIGURES;
}

export function nodeFigures(
  state: ClusterState,
  slots: Slots,
  reserved?: ReservedByNode,
): Record<string, NodeFigures> {
  return sumNodes(state, slots, reserved).figures(knownFigures(reserved));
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
