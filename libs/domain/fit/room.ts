import { getOrCreate } from '../lookup.js';
import type { NodeMask } from '../cluster/node-set.js';
import type { Candidates } from './candidates.js';

/** The cause of a node that nothing but its free resources limits. */
const RESOURCES = 0;

/** How many replicas each node may take, and which rule says so. Rules only ever lower it. */
export class Room {
  /** The candidates' positions. Every other node has no room. */
  readonly nodes: Int32Array;
  private allCauses?: Int32Array;
  private readonly codes = new Map<string, number>();

  constructor(
    private readonly candidates: Candidates,
    readonly perNode: Float64Array,
  ) {
    this.nodes = candidates.nodes;
  }

  get causes(): Int32Array {
    return (this.allCauses ??= new Int32Array(this.candidates.size));
  }

  /** The nodes that nothing but their free resources limits. */
  limitedByResources(): Int32Array {
    const { nodes, allCauses } = this;
    return allCauses ? nodes.filter((node) => allCauses[node] === RESOURCES) : nodes;
  }

  /** The number that stands for a reason in `causes`. */
  cause(reason: string): number {
    return getOrCreate(this.codes, reason, () => this.codes.size + 1);
  }

  /** Of two rules that allow the same number, the earlier stays the cause. */
  cap(node: number, most: number, cause: number): void {
    if (most >= this.perNode[node]!) return;
    this.perNode[node] = most;
    this.causes[node] = cause;
  }

  capAll(most: number, reason: string): void {
    const cause = this.cause(reason);
    for (const node of this.nodes) this.cap(node, most, cause);
  }

  closeWhere(isBarred: (node: number) => boolean, reason: string): void {
    const cause = this.cause(reason);
    for (const node of this.nodes) if (isBarred(node)) this.cap(node, 0, cause);
  }

  keepOnly(allowed: NodeMask, reason: string): void {
    this.closeWhere((node) => allowed[node] === 0, reason);
  }

  exclude(barred: NodeMask, reason: string): void {
    this.closeWhere((node) => barred[node] === 1, reason);
  }

  total(): number {
    const { nodes, perNode } = this;
    let total = 0;
    for (let index = 0; index < nodes.length; index++) total += perNode[nodes[index]!]!;
    return total;
  }

  /** The positions of the nodes that can take a replica. */
  open(): number[] {
    const { nodes, perNode } = this;
    const open: number[] = [];
    for (let index = 0; index < nodes.length; index++)
      if (perNode[nodes[index]!]! > 0) open.push(nodes[index]!);
    return open;
  }

  /** The number of nodes for each reason other than resources. */
  tally(): [reason: string, nodes: number][] {
    const counts = new Int32Array(this.codes.size + 1);
    if (this.allCauses) for (const node of this.nodes) counts[this.allCauses[node]!]!++;
    return [
      ...this.candidates.dropped,
      ...Array.from(this.codes, ([reason, code]): [string, number] => [reason, counts[code]!]),
    ];
  }
}
