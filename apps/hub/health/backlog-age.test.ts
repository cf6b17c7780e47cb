import { expect, it } from 'vitest';
import { BacklogAge } from './backlog-age.js';

/** One cluster's inbox and summary versions, a second apart. */
function ages(...versions: [inboxVersion: number, summarisedVersion: number][]) {
  const age = new BacklogAge();
  return versions.map(([inboxVersion, summarisedVersion], second) => {
    const backlog =
      inboxVersion > summarisedVersion ? [{ clusterId: 1, inboxVersion, summarisedVersion }] : [];
    age.update(backlog, second * 1000);
    return age.milliseconds / 1000;
  });
}

it('grows while pushes go on and no summary follows, and is 0 once one does', () => {
  expect(ages([1, 0], [2, 0], [3, 0], [3, 3])).toEqual([0, 1, 2, 0]);
});

it('stays at 0 for a busy cluster whose summary is always one push behind', () => {
  expect(ages([1, 0], [2, 1], [3, 2])).toEqual([0, 0, 0]);
});
