import { expect, it } from 'vitest';
import { Batcher } from './batcher.js';

it('runs a lone item at once, and those that come meanwhile together, within the limit', async () => {
  const batches: number[][] = [];
  const double = (items: number[]) => {
    batches.push(items);
    return Promise.resolve(items.map((item) => 2 * item));
  };
  const batcher = new Batcher(double, { gapMs: 1, maxItems: 3 });
  const results = [1, 2, 3, 4, 5].map((item) => batcher.add(item));
  expect(batches).toEqual([[1]]);
  expect(await Promise.all(results)).toEqual([2, 4, 6, 8, 10]);
  expect(batches).toEqual([[1], [2, 3, 4], [5]]);
});

it('fails those in line with the batch before them, and then goes on', async () => {
  const run = (items: number[]) =>
    items.includes(0) ? Promise.reject(new Error('down')) : Promise.resolve(items);
  const batcher = new Batcher(run, { gapMs: 1, maxItems: 3 });
  const outcomes = await Promise.allSettled([batcher.add(0), batcher.add(1)]);
  expect(outcomes.map(({ status }) => status)).toEqual(['rejected', 'rejected']);
  expect(await batcher.add(2)).toBe(2);
});
