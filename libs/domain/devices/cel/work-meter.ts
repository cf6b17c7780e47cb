/** Made once, since an expression can catch it at every turn of a loop. */
const OVER = new Error('too much work');

/** Counts the work of one run of evaluations. A unit is about a tenth of a microsecond. */
export class WorkMeter {
  spent = 0;
  /** What an error costs. The library writes the whole expression into its message. */
  errorWork = 0;

  constructor(readonly limit: number) {}

  /** CEL's `||` and `exists` swallow errors, so look at this after an evaluation too. */
  get isOver(): boolean {
    return this.spent > this.limit;
  }

  spend(units: number): void {
    this.spent += units;
    if (this.isOver) throw OVER;
  }

  /** Charges for every part of a value, since whatever is done with it next may read them all. */
  spendOn(value: unknown): void {
    this.spend(typeof value === 'string' || value instanceof Uint8Array ? 1 + (value.length >> 2) : 1);
    if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return;
    for (const part of value instanceof Map ? value.values() : Object.values(value)) this.spendOn(part);
    if ('orValue' in value && typeof value.orValue === 'function')
      this.spendOn((value as { orValue(): unknown }).orValue());
  }
}
