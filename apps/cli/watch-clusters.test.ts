import { expect, test } from 'vitest';
import type { Cluster } from '#contracts/cluster.js';
import { changesTo } from './watch-clusters.js';

test('a new list shows only what was added, changed or removed meanwhile', () => {
  const shown = new Map(Object.entries({ same: '1', changed: '2', gone: '3' }));
  const list = Object.entries({ same: '1', changed: '7', added: '8' }).map(
    ([name, revision]) => ({ name, revision }) as Cluster,
  );
  expect(changesTo(shown, list, '9').map(({ type, name }) => `${type} ${name}`)).toEqual([
    'REMOVED gone',
    'UPDATED changed',
    'UPDATED added',
  ]);
});
