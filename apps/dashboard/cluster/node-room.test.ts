import { expect, test } from 'vitest';
import type { ClusterNode } from '#contracts/cluster.js';
import { mapRoom } from './node-room.js';

function node(available: Record<string, string>, rest: Partial<ClusterNode> = {}): ClusterNode {
  const allocatable = { cpu: '64000m', pods: '110' };
  return {
    name: 'n',
    labels: {},
    taints: [],
    ready: true,
    unschedulable: false,
    virtual: false,
    capacity: allocatable,
    allocatable,
    requested: {},
    available: { pods: '1', ...available },
    ...rest,
  };
}

test('nodes are graded in powers of two, down from the roomiest', () => {
  const { legend, total, largest } = mapRoom(
    ['17000m', '16000m', '15999m', '1000m', '999m'].map((cpu) => node({ cpu })),
    'cpu',
  );
  expect(legend.map(({ title, count }) => `${title}: ${count}`)).toEqual([
    '≥ 16: 2',
    '≥ 8: 1',
    '≥ 1: 1',
    '< 1: 1',
  ]);
  expect([total, largest]).toEqual([50_998n, 17_000n]);
});

test('room that no pod can reach is not counted, and a virtual node is not drawn', () => {
  const free = { cpu: '64000m' };
  const { tiles, total } = mapRoom(
    [
      node(free, { ready: false }),
      node(free, { unschedulable: true }),
      node({ ...free, pods: '0' }),
      node(free, { virtual: true }),
    ],
    'cpu',
  );
  expect(tiles.map(({ shade }) => shade)).toEqual(['closed', 'closed', 'closed']);
  expect(total).toBe(0n);
});

test("the map of GPUs holds the nodes that have any vendor's", () => {
  const withGpus = (name: string, free: string) => node({ [name]: free }, { allocatable: { [name]: '8' } });
  const { legend } = mapRoom(
    [withGpus('nvidia.com/gpu', '3'), withGpus('amd.com/gpu', '0'), node({})],
    'gpu',
  );
  expect(legend.map(({ title, count }) => `${title}: ${count}`)).toEqual(['≥ 2: 1', 'None: 1']);
});
