import type { AmountColumn } from './node-columns.js';
import { packPositions } from './positions.js';

/** Where `value` stands in an ascending list, or -1. */
export function positionIn<T extends number | string>(sorted: ArrayLike<T>, value: T): number {
  let low = 0;
  let high = sorted.length - 1;
  while (low <= high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] === value) return middle;
    if (sorted[middle]! < value) low = middle + 1;
    else high = middle - 1;
  }
  return -1;
}

/** One resource's exact amount on each node that has it. */
export class SparseAmounts {
  readonly nodes: Int32Array;
  /** In step with `nodes`. Exact up to 2^53; `at` is exact beyond. */
  readonly numbers: Float64Array;
  private readonly large = new Map<number, bigint>();

  constructor({ nodes, amounts }: AmountColumn) {
    this.nodes = packPositions(nodes);
    this.numbers = new Float64Array(amounts.length);
    amounts.forEach((amount, index) => {
      this.numbers[index] = Number(amount);
      if (typeof amount === 'string') this.large.set(index, BigInt(amount));
    });
  }

  static byResource(columns: AmountColumn[]): Map<string, SparseAmounts> {
    return new Map(columns.map((column) => [column.resource, new SparseAmounts(column)]));
  }

  /** Whether `numbers` alone is exact. */
  get isSmall(): boolean {
    return this.large.size === 0;
  }

  at(node: number): bigint | undefined {
    const index = this.nodes[node] === node ? node : positionIn(this.nodes, node);
    return index < 0 ? undefined : (this.large.get(index) ?? BigInt(this.numbers[index]!));
  }
}
