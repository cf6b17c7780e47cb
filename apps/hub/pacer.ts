import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE_MS = 10;

/** Lets long work share the thread: other requests get a turn between its steps, about every 10 ms. */
export class Pacer {
  private sliceStart = performance.now();

  get isDue(): boolean {
    return performance.now() - this.sliceStart > SLICE_MS;
  }

  async pause(): Promise<void> {
    await nextTurn();
    this.sliceStart = performance.now();
  }

  async *through<T>(items: AsyncIterable<T>): AsyncIterable<T> {
    for await (const item of items) {
      yield item;
      if (this.isDue) await this.pause();
    }
  }
}
