import { expect, test } from 'vitest';
import { snapshotSchema } from '#contracts/snapshot.js';
import { type Blueprint, BLUEPRINTS } from './blueprints.js';
import { sampleSnapshots } from './sample-cluster.js';

function take(blueprint: Blueprint, length: number) {
  const snapshots = sampleSnapshots(blueprint);
  return Array.from({ length }, () => snapshots.next().value);
}

test.each(BLUEPRINTS)('$name is valid, changes, and is the same on every run', (blueprint) => {
  const series = take(blueprint, 30);
  expect(snapshotSchema.safeParse(series[0]).error).toBeUndefined();
  expect(series[29]).not.toEqual(series[0]);
  expect(take(blueprint, 30)[29]).toEqual(series[29]);
});

test('the flaky cluster starts well, fails and recovers', () => {
  const failed = take(
    BLUEPRINTS.find(({ flaky }) => flaky)!,
    30,
  ).map(({ pods }) => 'error' in pods!);
  expect([failed[0], failed[10], failed[29]]).toEqual([false, true, false]);
});
