import type { NodeMask } from '../cluster/node-set.js';
import { getOrCreate } from '../lookup.js';

/** Arrays that one run of the filters after another can write to. New ones would double the time of a fleet's fit. */
export class Scratch {
  private slots = new Int32Array();
  private replicas = new Float64Array();

  /** Valid until the next call. */
  take(slots: number, slotCount: number): { slots: Int32Array; replicas: Float64Array } {
    if (this.slots.length < slots) this.slots = new Int32Array(slots);
    if (this.replicas.length < slotCount) this.replicas = new Float64Array(slotCount);
    return { slots: this.slots.subarray(0, slots), replicas: this.replicas.subarray(0, slotCount).fill(0) };
  }
}

/**
 * The nodes that may take a pod, how many replicas each may take, and which rule says so. The first filters drop
 * nodes, the resource filter sets `replicas` for those that are left, and the later ones can only lower that.
 */
export class FeasibleNodes {
  /** In order of name. */
  slots: Int32Array;
  /** By slot. */
  readonly replicas: Float64Array;
  private readonly dropped = new Map<string, number>();
  private allCauses?: Int32Array;
  private readonly codes = new Map<string, number>();

  constructor(slots: ArrayLike<number>, slotCount: number, scratch: Scratch) {
    ({ slots: this.slots, replicas: this.replicas } = scratch.take(slots.length, slotCount));
    this.slots.set(slots);
  }

  dropOutside(allowed: NodeMask, reason: string): void {
    const { slots } = this;
    let kept = 0;
    // Without a branch: which nodes a selector matches is too random for the processor to predict.
    for (let index = 0; index < slots.length; index++) {
      const node = slots[index]!;
      slots[kept] = node;
      kept += allowed[node]!;
    }
    this.keepFirst(kept, reason);
  }

  /** Drops the nodes whose verdict is 0. A node's is `verdicts[code + 1]`, since -1 is the code for an absent label. */
  dropByLabel(codes: Int32Array, verdicts: Uint8Array, reason: string): void {
    const { slots } = this;
    let kept = 0;
    for (let index = 0; index < slots.length; index++) {
      const node = slots[index]!;
      slots[kept] = node;
      kept += verdicts[codes[node]! + 1]!;
    }
    this.keepFirst(kept, reason);
  }

  /** Drops the nodes whose code has a reason. Those with code -1 stay. */
  dropByCode(codes: Uint8Array | Int32Array, reasons: readonly (string | undefined)[]): void {
    if (!reasons.some(Boolean)) return;
    const { slots } = this;
    const counts = reasons.map(() => 0);
    let kept = 0;
    for (let index = 0; index < slots.length; index++) {
      const node = slots[index]!;
      const code = codes[node]!;
      if (code < 0 || reasons[code] === undefined) slots[kept++] = node;
      else counts[code]!++;
    }
    reasons.forEach((reason, code) => reason && this.countDropped(reason, counts[code]!));
    this.slots = slots.subarray(0, kept);
  }

  /** By slot: the number that `cause` gave the rule which limits the node, or 0 if only its resources do. */
  get causes(): Int32Array {
    return (this.allCauses ??= new Int32Array(this.replicas.length));
  }

  cause(reason: string): number {
    return getOrCreate(this.codes, reason, () => this.codes.size + 1);
  }

  /** Of two rules that allow the same number, the earlier stays the cause. */
  cap(node: number, most: number, cause: number): void {
    if (most >= this.replicas[node]!) return;
    this.replicas[node] = most;
    this.causes[node] = cause;
  }

  capAll(most: number, reason: string): void {
    const { slots } = this;
    const cause = this.cause(reason);
    for (let index = 0; index < slots.length; index++) this.cap(slots[index]!, most, cause);
  }

  closeOutside(allowed: NodeMask, reason: string): void {
    this.closeWhere(allowed, 0, reason);
  }

  closeInside(barred: NodeMask, reason: string): void {
    this.closeWhere(barred, 1, reason);
  }

  total(): number {
    const { slots, replicas } = this;
    let total = 0;
    for (let index = 0; index < slots.length; index++) total += replicas[slots[index]!]!;
    return total;
  }

  /** `replicas` in an array of its own, with 0 for every node that was dropped. */
  copyOfReplicas(): Float64Array {
    const { slots, replicas } = this;
    const copy = new Float64Array(replicas.length);
    for (let index = 0; index < slots.length; index++) copy[slots[index]!] = replicas[slots[index]!]!;
    return copy;
  }

  /** The nodes that can take a replica. */
  open(): Int32Array {
    return this.where(this.replicas, false);
  }

  limitedByResources(): Int32Array {
    return this.allCauses ? this.where(this.allCauses, true) : this.slots;
  }

  /** The number of nodes for each reason other than resources. */
  tally(): [reason: string, nodes: number][] {
    const { slots, allCauses } = this;
    if (!allCauses) return [...this.dropped];
    const counts = new Int32Array(this.codes.size + 1);
    for (let index = 0; index < slots.length; index++) counts[allCauses[slots[index]!]!]!++;
    return [
      ...this.dropped,
      ...Array.from(this.codes, ([reason, code]): [string, number] => [reason, counts[code]!]),
    ];
  }

  private where(values: Float64Array | Int32Array, isZero: boolean): Int32Array {
    const { slots } = this;
    const found = new Int32Array(slots.length);
    let length = 0;
    for (let index = 0; index < slots.length; index++) {
      const node = slots[index]!;
      if ((values[node] === 0) === isZero) found[length++] = node;
    }
    return found.subarray(0, length);
  }

  private closeWhere(mask: NodeMask, value: number, reason: string): void {
    const { slots } = this;
    const cause = this.cause(reason);
    for (let index = 0; index < slots.length; index++) {
      if (mask[slots[index]!] === value) this.cap(slots[index]!, 0, cause);
    }
  }

  private keepFirst(kept: number, reason: string): void {
    this.countDropped(reason, this.slots.length - kept);
    this.slots = this.slots.subarray(0, kept);
  }

  private countDropped(reason: string, nodes: number): void {
    this.dropped.set(reason, (this.dropped.get(reason) ?? 0) + nodes);
  }
}
