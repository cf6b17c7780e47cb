import type { NodeMask } from '../cluster/node-set.js';
import { everyPosition } from '../cluster/positions.js';

/** The nodes that are still in the running, and how many dropped out for each reason. */
export class Candidates {
  readonly dropped = new Map<string, number>();
  nodes: Int32Array;

  constructor(
    readonly size: number,
    space: Int32Array = new Int32Array(size),
  ) {
    space.set(everyPosition(size));
    this.nodes = space;
  }

  keepOnly(allowed: NodeMask, reason: string): void {
    const { nodes } = this;
    let kept = 0;
    // Without a branch: which nodes a selector matches is too random to predict.
    for (let index = 0; index < nodes.length; index++) {
      const node = nodes[index]!;
      nodes[kept] = node;
      kept += allowed[node]!;
    }
    this.dropped.set(reason, nodes.length - kept);
    this.nodes = nodes.subarray(0, kept);
  }

  /** `keepOnly` for one label, without a mask in between. `verdicts[0]` is for the nodes that lack it. */
  keepByLabel(codes: Int32Array, verdicts: Uint8Array, reason: string): void {
    const { nodes } = this;
    let kept = 0;
    for (let index = 0; index < nodes.length; index++) {
      const node = nodes[index]!;
      nodes[kept] = node;
      kept += verdicts[codes[node]! + 1]!;
    }
    this.dropped.set(reason, (this.dropped.get(reason) ?? 0) + nodes.length - kept);
    this.nodes = nodes.subarray(0, kept);
  }

  /** Drops the nodes whose code has a reason. */
  dropByCode(codes: Uint8Array | Int32Array, reasons: readonly (string | undefined)[]): void {
    if (!reasons.some(Boolean)) return;
    const { nodes, dropped } = this;
    const allowed = new Uint8Array(reasons.map((reason) => Number(reason === undefined)));
    const counts = new Int32Array(reasons.length);
    let kept = 0;
    for (let index = 0; index < nodes.length; index++) {
      const node = nodes[index]!;
      if (allowed[codes[node]!]) nodes[kept++] = node;
      else counts[codes[node]!]!++;
    }
    reasons.forEach(
      (reason, code) => reason && dropped.set(reason, (dropped.get(reason) ?? 0) + counts[code]!),
    );
    this.nodes = nodes.subarray(0, kept);
  }
}
