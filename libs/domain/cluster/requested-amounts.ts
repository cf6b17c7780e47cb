import type { Amounts } from '../kubernetes/pod-requests.js';
import { getOrCreate } from '../lookup.js';
import { NO_NODE } from './pod-counts.js';

/** Pods may name any number of resources, and an array for each would grow with resources times nodes. */
const MAX_DENSE_RESOURCES = 16;

/**
 * What the pods on each node request, exactly. A node's sum is its element in `dense`, plus its entry in `sparse`,
 * which takes whatever has no array or would pass 2^53 in it.
 */
export class RequestedAmounts {
  readonly dense = new Map<string, Float64Array>();
  readonly sparse = new Map<number, Amounts>();

  /** Adds so many pods to each of the nodes. A negative count takes pods away. */
  add(nodes: readonly number[], requests: Amounts, counts: readonly number[]): void {
    const last = nodes.reduce((highest, node) => Math.max(highest, node), NO_NODE);
    if (last === NO_NODE) return;
    for (const [resource, each] of requests) {
      const [sums, rounded] = [this.arrayOf(resource, last), Number(each)];
      for (let index = 0; index < nodes.length; index++) {
        const node = nodes[index]!;
        if (node === NO_NODE) continue;
        const amount = rounded * counts[index]!;
        if (sums && Number.isSafeInteger(amount) && Number.isSafeInteger(sums[node]! + amount))
          sums[node]! += amount;
        else this.addSparse(node, resource, each * BigInt(counts[index]!));
      }
    }
  }

  on(node: number, resource: string): bigint {
    const sum = BigInt(this.dense.get(resource)?.[node] ?? 0);
    return this.sparse.size === 0 ? sum : sum + (this.sparse.get(node)?.get(resource) ?? 0n);
  }

  /** Among these are all that are requested on the node. */
  resourcesOn(node: number): string[] {
    return [...this.dense.keys(), ...(this.sparse.get(node)?.keys() ?? [])];
  }

  private addSparse(node: number, resource: string, amount: bigint): void {
    const others = getOrCreate(this.sparse, node, (): Amounts => new Map());
    const sum = (others.get(resource) ?? 0n) + amount;
    if (sum !== 0n) others.set(resource, sum);
    else if (others.delete(resource) && others.size === 0) this.sparse.delete(node);
  }

  private arrayOf(resource: string, node: number): Float64Array | undefined {
    const sums = this.dense.get(resource);
    if (sums ? node < sums.length : this.dense.size >= MAX_DENSE_RESOURCES) return sums;
    const grown = new Float64Array(node + 8 + (node >> 2));
    grown.set(sums ?? []);
    this.dense.set(resource, grown);
    return grown;
  }
}
