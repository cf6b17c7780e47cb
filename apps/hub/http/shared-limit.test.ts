import { expect, it } from 'vitest';
import type { HttpProblem } from './problem.js';
import { SharedLimit } from './shared-limit.js';

it('gives each caller a share of the total, and a little even when the total is used up', () => {
  const limit = new SharedLimit({ what: 'bytes', total: 10, share: 6, assured: 1, retryAfterSeconds: 1 });
  function take(caller: string, amount: number) {
    try {
      limit.take(caller, amount);
      return 'taken';
    } catch (error) {
      return (error as HttpProblem).status;
    }
  }
  expect([take('a', 6), take('a', 1), take('b', 5), take('b', 4)]).toEqual(['taken', 429, 503, 'taken']);
  expect([take('c', 1), take('c', 1)]).toEqual(['taken', 503]);
  limit.release('a', 6);
  expect([take('c', 5), take('a', 2)]).toEqual(['taken', 503]);
});
