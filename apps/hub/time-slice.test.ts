import { expect, it } from 'vitest';
import { TimeSlice } from './time-slice.js';

function* stepsUntil(isDone: () => boolean) {
  while (!isDone()) yield;
}

it('lets other work in between steps', async () => {
  let hasOtherRun = false;
  setImmediate(() => (hasOtherRun = true));
  expect(
    await new TimeSlice().finish(
      stepsUntil(() => hasOtherRun),
      Infinity,
    ),
  ).toBe(true);
});

it('gives up on endless work at the deadline', async () => {
  expect(
    await new TimeSlice().finish(
      stepsUntil(() => false),
      performance.now() + 20,
    ),
  ).toBe(false);
});
