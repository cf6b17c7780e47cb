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

test('the worst figures stand for their own period, and never for now', () => {
  const figures = {
    total: '4',
    allocatable: '4',
    requested: '1',
    available: '3',
    schedulable: '3',
    pending: '0',
  };
  const sample = {
    time: new Date(0).toISOString(),
    resources: { pods: figures },
    worst: { resources: { pods: { requested: '4', fullest: { requested: '4', allocatable: '4' } } } },
    stale: false,
    wasStale: false,
  };
  const requested = (now: number) =>
    periodsOf([sample], 0, now).map(({ end, resources }) => [end, resources.pods!.requested]);
  expect(requested(5 * MINUTE)).toEqual([
    [MINUTE, '4'],
    [5 * MINUTE, '1'],
  ]);
  expect(requested(1000).at(-1)).toEqual([1000, '1']);
});
