import { expect, it } from 'vitest';
import { TimeSlice, until } from './time-slice.js';

function* stepsUntil(isDone: () => boolean) {
  while (!isDone()) yield;
}

it('lets other work in between steps', async () => {
  let hasOtherRun = false;
  setImmediate(() => (hasOtherRun = true));
  expect(
    await new TimeSlice().run(
      until(
        Infinity,
        stepsUntil(() => hasOtherRun),
      ),
    ),
  ).toBe(true);
});

it('gives up on endless work at the deadline', async () => {
  expect(
    await new TimeSlice().run(
      until(
        performance.now() + 20,
        stepsUntil(() => false),
      ),
    ),
  ).toBe(false);
});

it('gives each turn of the event loop to one slice, however many wait', async () => {
  let turn = 0;
  let timer = setImmediate(function count() {
    turn++;
    timer = setImmediate(count);
  });
  const turns = await Promise.all([1, 2, 3].map(() => new TimeSlice().next().then(() => turn)));
  clearImmediate(timer);
  expect(new Set(turns).size).toBe(3);
});
