import { getOrCreate } from '../lookup.js';
import type { Residents } from '../cluster/node-columns.js';
import type { NodeSet } from '../cluster/node-set.js';
import type { NodeTable } from '../cluster/node-table.js';
import type { Admitted } from './admission/quota.js';

/** Replicas by node position. */
export type Placement = Map<number, number>;

/** A per-node table, plus replicas that are counted as bound although it does not show them. */
export class Occupancy {
  readonly nodes: NodeSet;
  /** Whether some replicas had no node to take them. */
  isOvercommitted = false;
  private added: Residents[] = [];
  private readonly lowered = new Map<string, Float64Array>();

  constructor(private readonly table: NodeTable) {
    this.nodes = table.nodes;
  }

  copy(): Occupancy {
    const copy = new Occupancy(this.table);
    copy.isOvercommitted = this.isOvercommitted;
    copy.added = [...this.added];
    for (const [resource, free] of this.lowered) copy.lowered.set(resource, free.slice());
    return copy;
  }

  available(resource: string): Float64Array {
    return this.lowered.get(resource) ?? this.table.available(resource);
  }

  /** For amounts past 2^53, where `available` is rounded. */
  exactlyAvailable(node: number, resource: string): bigint {
    const free = this.available(resource)[node]!;
    return free === this.table.available(resource)[node]
      ? this.table.availableOn(node, resource)
      : BigInt(free);
  }

  residents(): readonly Residents[] {
    return this.added.length > 0 ? this.table.residents.concat(this.added) : this.table.residents;
  }

  /** The residents that can keep a pod away unasked: those with host ports or anti-affinity. */
  exclusiveResidents(): Residents[] {
    return this.table.exclusiveResidents.concat(this.added);
  }

  bind({ workload, demand }: Admitted, placement: Placement): void {
    if (placement.size === 0) return;
    for (const [resource, amount] of demand.requests) {
      const free = this.writable(resource);
      const each = Number(amount);
      for (const [node, count] of placement) free[node] = Math.max(0, free[node]! - each * count);
    }
    const { namespace, labels, hostPorts, antiAffinity } = workload;
    const nodes = [...placement.keys()].sort((a, b) => a - b);
    const counts = nodes.map((node) => placement.get(node)!);
    this.added.push({ namespace, labels, hostPorts, antiAffinity, terminating: false, nodes, counts });
  }

  /** Takes the requests of replicas that fit on no one node from these nodes together, the roomiest first. */
  overcommit({ demand }: Admitted, replicas: number, nodes: Int32Array): void {
    this.isOvercommitted = true;
    for (const [resource, amount] of demand.requests) {
      const free = this.writable(resource);
      let owed = Number(amount) * replicas;
      for (const node of nodes.toSorted((a, b) => free[b]! - free[a]! || a - b)) {
        const taken = Math.min(owed, free[node]!);
        free[node]! -= taken;
        owed -= taken;
      }
    }
  }

  private writable(resource: string): Float64Array {
    return getOrCreate(this.lowered, resource, () => this.table.available(resource).slice());
  }
}
