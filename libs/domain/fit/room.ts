import { getOrCreate } from '../lookup.js';
import type { NodeMask } from '../node-set.js';

/** The cause of a node that nothing but its free resources limits. */
export const RESOURCES = 0;

/** How many replicas each node may take, and which rule says so. Rules only ever lower it. */
export class Room {
  readonly perNode: Float64Array;
  readonly causes: Int32Array;
  private readonly codes = new Map<string, number>();

  constructor(readonly size: number) {
    this.perNode = new Float64Array(size).fill(Infinity);
    this.causes = new Int32Array(size);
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
    for (let node = 0; node < this.size; node++) this.cap(node, most, cause);
  }

  keepOnly(allowed: NodeMask, reason: string): void {
    this.keepWhere(allowed, 1, reason);
  }

  exclude(barred: NodeMask, reason: string): void {
    this.keepWhere(barred, 0, reason);
  }

  private keepWhere(mask: NodeMask, kept: number, reason: string): void {
    const cause = this.cause(reason);
    for (let node = 0; node < mask.length; node++) if (mask[node] !== kept) this.cap(node, 0, cause);
  }

  total(): number {
    const { perNode } = this;
    let total = 0;
    for (let node = 0; node < perNode.length; node++) total += perNode[node]!;
    return total;
  }

  /** The positions of the nodes that can take a replica. */
  open(): number[] {
    const { perNode } = this;
    const open: number[] = [];
    for (let node = 0; node < perNode.length; node++) if (perNode[node]! > 0) open.push(node);
    return open;
  }

  /** The number of nodes for each reason other than resources. */
  tally(): [reason: string, nodes: number][] {
    const { causes } = this;
    const counts = new Int32Array(this.codes.size + 1);
    for (let node = 0; node < causes.length; node++) counts[causes[node]!]!++;
    return Array.from(this.codes, ([reason, code]) => [reason, counts[code]!]);
  }
}
