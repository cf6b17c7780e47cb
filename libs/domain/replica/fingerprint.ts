export type Hash = readonly [number, number];

/** 64 bits, in two halves. With `seed`, it hashes the seed's text and this text together. */
export function hashText(text: string, seed: Hash = [1, 2]): Hash {
  let [low, high] = seed;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    low = Math.imul(low ^ code, 0x9e3779b1);
    high = Math.imul(high ^ code, 0x5bd1e995);
    low ^= low >>> 15;
    high ^= high >>> 13;
  }
  low = Math.imul(low ^ (high >>> 16), 0x7feb352d);
  high = Math.imul(high ^ (low >>> 15), 0x846ca68b);
  return [low ^ (low >>> 16), high ^ (high >>> 16)];
}

/**
 * The sum of the hashes of a collection's members. Equal collections have equal sums, in whatever order and through
 * whatever changes they came about, and one change costs one hash. It decides only whether a revision is due.
 */
export class Fingerprint {
  private low = 0;
  private high = 0;

  /** A negative count takes members away. */
  add([low, high]: Hash, count: number): void {
    this.low = (this.low + Math.imul(low, count)) | 0;
    this.high = (this.high + Math.imul(high, count)) | 0;
  }

  toString(): string {
    return `${(this.low >>> 0).toString(36)}.${(this.high >>> 0).toString(36)}`;
  }
}
