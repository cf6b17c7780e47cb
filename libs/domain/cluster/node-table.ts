import type { Node, Pod } from '../kubernetes/objects.js';
import { getOrCreate } from '../lookup.js';
import { buildNodeColumns, type Residents, type UsageColumns } from './node-columns.js';
import { NodeSet } from './node-set.js';
import { groupPods } from '../snapshot/identical-pods.js';
import { SparseAmounts } from './sparse-amounts.js';
import { trimNode } from '../kubernetes/trim.js';
import { buildUsage } from './usage-columns.js';

/** The per-node table: nodes and the pods on them, from one snapshot. It never changes once built. */
export class NodeTable {
  readonly requested: ReadonlyMap<string, SparseAmounts>;
  readonly residents: readonly Residents[];
  /** Those with host ports or anti-affinity, which every fit has to look at. */
  readonly exclusiveResidents: readonly Residents[];
  private readonly free = new Map<string, Float64Array>();

  constructor(
    readonly nodes: NodeSet,
    usage: UsageColumns | NodeTable,
  ) {
    this.requested = usage instanceof NodeTable ? usage.requested : SparseAmounts.byResource(usage.requested);
    this.residents = usage.residents;
    this.exclusiveResidents = usage.residents.filter(
      ({ hostPorts, antiAffinity }) => hostPorts.length + antiAffinity.length > 0,
    );
  }

  /** The table of whole Kubernetes objects. */
  static of(nodes: Node[], pods: Pod[] = []): NodeTable {
    const columns = buildNodeColumns(nodes.map(trimNode));
    return new NodeTable(
      new NodeSet(columns),
      buildUsage(columns.names, groupPods(pods), 'per-container').columns,
    );
  }

  /** Allocatable less requested, and never below zero. */
  availableOn(node: number, resource: string): bigint {
    const allocatable = this.nodes.allocatable.get(resource)?.at(node) ?? 0n;
    const requested = this.requested.get(resource)?.at(node) ?? 0n;
    return allocatable > requested ? allocatable - requested : 0n;
  }

  /** `availableOn` for every node, exact up to 2^53. The array is shared: do not write to it. */
  available(resource: string): Float64Array {
    if (!this.nodes.allocatable.has(resource)) return this.computeAvailable(resource);
    return getOrCreate(this.free, resource, () => this.computeAvailable(resource));
  }

  /** `available` in step with the resource's `allocatable.nodes`, so that it costs nothing for the other nodes. */
  availableWhereOffered(resource: string): Float64Array {
    const allocatable = this.nodes.allocatable.get(resource);
    if (!allocatable) return new Float64Array();
    const { nodes, numbers } = allocatable;
    if (!allocatable.isSmall)
      return numbers.map((_amount, index) => Number(this.availableOn(nodes[index]!, resource)));
    const free = numbers.slice();
    const requested = this.requested.get(resource);
    for (let index = 0, at = 0; requested && index < requested.nodes.length; index++) {
      const node = requested.nodes[index]!;
      while (at < nodes.length && nodes[at]! < node) at++;
      if (nodes[at] === node) free[at] = Math.max(0, free[at]! - requested.numbers[index]!);
    }
    return free;
  }

  private computeAvailable(resource: string): Float64Array {
    const offered = this.availableWhereOffered(resource);
    if (offered.length === this.nodes.size) return offered;
    const free = new Float64Array(this.nodes.size);
    this.nodes.allocatable.get(resource)?.nodes.forEach((node, index) => (free[node] = offered[index]!));
    return free;
  }
}
