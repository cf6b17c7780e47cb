import { expect, test } from 'vitest';
import { periodsOf } from './periods.js';

const MINUTE = 60_000;

function periods(samples: [minute: number, state?: 'stale' | 'recovered'][], since: number, now: number) {
  const items = samples.map(([minute, state]) => ({
    time: new Date(minute * MINUTE).toISOString(),
    resources: {},
    stale: state === 'stale',
    wasStale: state !== undefined,
  }));
  return periodsOf(items, since * MINUTE, now * MINUTE).map(
    ({ start, end, stale }) => `${start / MINUTE}-${end / MINUTE}${stale ? ' stale' : ''}`,
  );
}

test('a sample holds until the next, and the last until now', () => {
  expect(periods([[10], [20, 'stale'], [45]], 0, 60)).toEqual(['10-20', '20-45 stale', '45-60']);
});

test('a sample from before the range is cut to it', () => {
  expect(periods([[10, 'stale'], [40]], 30, 60)).toEqual(['30-40 stale', '40-60']);
});

test('a recovery marks its own period only, which is longer for older samples', () => {
  expect(
    periods(
      [
        [0, 'recovered'],
        [590, 'recovered'],
      ],
      0,
      600,
    ),
  ).toEqual(['0-10 stale', '10-590', '590-591 stale', '591-600']);
});
