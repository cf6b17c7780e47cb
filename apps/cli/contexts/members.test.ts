import { expect, test } from 'vitest';
import { onePerCluster } from './members.js';

const member = (context: string, uid?: string, server = context) => ({
  context,
  cluster: context,
  server,
  uid,
});

test('of two contexts for one cluster, the one whose credentials work is kept', () => {
  const { members, skipped } = onePerCluster(
    [member('expired', undefined, 's'), member('good', 'u', 's')],
    new Map(),
  );
  expect(members).toMatchObject([{ context: 'good' }]);
  expect(skipped).toEqual([
    { context: 'expired', reason: expect.stringContaining('same cluster as context good') },
  ]);
});

test('a cluster keeps its context and its name when the kubeconfig grows', () => {
  const grown = [member('new', 'u'), { ...member('admin@prod', 'u'), cluster: 'admin-prod' }];
  expect(onePerCluster(grown, new Map([['u', 'prod']])).members).toMatchObject([
    { context: 'admin@prod', cluster: 'prod' },
  ]);
});

test('a cluster that is registered under an unrelated name is left to it', () => {
  expect(onePerCluster([member('mine', 'u')], new Map([['u', 'theirs']]))).toEqual({
    members: [],
    skipped: [{ context: 'mine', reason: expect.stringContaining('registered as theirs') }],
  });
});
