// One fact about every node, as a typed array by slot, so that fit is a few tight loops.
import type { NodeInfo } from './node-info.js';

export interface NodeColumn {
  /** `node` is undefined when the slot's node has gone. */
  set(slot: number, node: NodeInfo | undefined): void;
}

/** The node in slot i has `values[codes[i]]`, and code -1 where it has none. Some values may be no node's any more. */
export class CodedColumn<Value> implements NodeColumn {
  readonly codes: Int32Array;
  readonly values: Value[] = [];
  /** How many values some node has now. */
  distinct = 0;
  private readonly codeOf = new Map<Value, number>();
  private readonly nodeCounts: number[] = [];

  constructor(
    slots: number,
    private readonly valueOn: (node: NodeInfo) => Value | undefined,
  ) {
    this.codes = new Int32Array(slots).fill(-1);
  }

  set(slot: number, node: NodeInfo | undefined): void {
    const before = this.codes[slot]!;
    if (before >= 0 && --this.nodeCounts[before]! === 0) this.distinct--;
    this.codes[slot] = -1;
    const value = node && this.valueOn(node);
    if (value === undefined) return;
    let code = this.codeOf.get(value);
    if (code === undefined) {
      this.codeOf.set(value, (code = this.values.push(value) - 1));
      this.nodeCounts.push(0);
    }
    if (this.nodeCounts[code]!++ === 0) this.distinct++;
    this.codes[slot] = code;
  }
}

/** What each node has allocatable of one resource. Without a resource it is all zeros. */
export class AllocatableColumn implements NodeColumn {
  readonly amounts: Float64Array;
  /** The slots whose amount is past 2^53, and so is rounded in `amounts`. */
  readonly rounded = new Set<number>();

  constructor(
    slots: number,
    private readonly resource: string | undefined,
  ) {
    this.amounts = new Float64Array(slots);
  }

  set(slot: number, node: NodeInfo | undefined): void {
    if (this.resource === undefined) return;
    const amount = (this.amounts[slot] = Number(node?.allocatable.get(this.resource) ?? 0));
    if (!Number.isSafeInteger(amount)) this.rounded.add(slot);
    else if (this.rounded.size > 0) this.rounded.delete(slot);
  }
}
