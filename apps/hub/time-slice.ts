import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';

const SLICE_MS = 5;
/** One slice in each turn of the event loop, however many loops are under way. It is the process's, as the loop is. */
const inLine = pLimit(1);

/** Lets other requests in during a long loop: `if (slice.isOver) await slice.next()`. */
export class TimeSlice {
  private endsAt = performance.now() + SLICE_MS;

  get isOver(): boolean {
    return performance.now() >= this.endsAt;
  }

  async next(): Promise<void> {
    await inLine(() => nextTurn());
    this.endsAt = performance.now() + SLICE_MS;
  }

  /** The same items, with a pause after any whose handling has used up the slice. */
  async *through<T>(items: AsyncIterable<T>): AsyncIterable<T> {
    for await (const item of items) {
      yield item;
      if (this.isOver) await this.next();
    }
  }

  /** Goes through work that yields between its steps. False if it had to stop at `deadline`, a `performance.now()`. */
  async finish(steps: Iterator<void>, deadline: number): Promise<boolean> {
    while (!steps.next().done) {
      if (!this.isOver) continue;
      if (performance.now() > deadline) return false;
      await this.next();
    }
    return true;
  }
}
