import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Steps } from '#domain/steps.js';

const SLICE_MS = 5;
/** One slice in each turn of the event loop, however many loops are under way. It is the process's, as the loop is. */
const inLine = pLimit(1);

/** Resolves in a turn of the event loop that no other long work has. */
export function waitForTurn(): Promise<void> {
  return inLine(() => nextTurn());
}

/** Lets other requests in during a long loop: `if (slice.isOver) await slice.next()`. */
export class TimeSlice {
  private endsAt = performance.now() + SLICE_MS;

  get isOver(): boolean {
    return performance.now() >= this.endsAt;
  }

  async next(): Promise<void> {
    await waitForTurn();
    this.endsAt = performance.now() + SLICE_MS;
  }

  /** `next`, if the slice is over. */
  readonly pause = (): Promise<void> | undefined => (this.isOver ? this.next() : undefined);

  /** Goes through the steps, with a pause after any that has used up the slice. */
  async run<Result>(steps: Steps<Result>): Promise<Result> {
    for (let step = steps.next(); ; step = steps.next()) {
      if (step.done) return step.value;
      if (this.isOver) await this.next();
    }
  }
}

/** The same steps, up to `deadline`, a `performance.now()`. False if that cut them short. */
export function* until(deadline: number, steps: Steps): Steps<boolean> {
  while (!steps.next().done) {
    if (performance.now() > deadline) return false;
    yield;
  }
  return true;
}
