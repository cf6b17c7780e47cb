import { expect, it } from 'vitest';
import type { Changes } from '#store/repositories/change-feed.js';
import { splitChanges } from './split-changes.js';

const names = ['a', 'b', 'c', 'd'];
const changes = {
  isWhole: false,
  horizon: 7,
  clusters: names.map((name, revision) => ({ key: name, revision, record: { name } })),
  observations: [...names, 'idle'].map((name) => ({ name, times: {} })),
  reservations: [{ key: 'r', revision: 9, record: { cluster: 'c' } }],
  tokens: [{ key: 't', revision: 8 }],
  nodeGroups: [],
} as unknown as Changes;
const costOf = ({ name }: { name: string }) => (name === 'c' ? 5 : 1);

it('keeps the order, sends times and reservations with their cluster, and leaves the rest to the last part', () => {
  const parts = splitChanges(changes, costOf, 2).map((part) => [
    part.clusters.map(({ key }) => key).join(),
    part.observations.map(({ name }) => name).join(),
    part.reservations.length,
    part.tokens.length,
    part.horizon,
  ]);
  expect(parts).toEqual([
    ['a,b', 'a,b', 0, 0, 0],
    ['c', 'c', 1, 0, 0],
    ['d', 'a,b,c,d,idle', 1, 1, 7],
  ]);
});

it('does not split a whole reload, which drops what it does not list', () => {
  expect(splitChanges({ ...changes, isWhole: true }, costOf, 2)).toHaveLength(1);
});
