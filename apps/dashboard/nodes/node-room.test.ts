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

const legendOf = (...args: Parameters<typeof mapRoom>) =>
  mapRoom(...args).legend.map(({ title, count }) => `${title}: ${count}`);
const withFree = (...cores: number[]) => cores.map((each) => node({ cpu: `${each * 1000}m` }));

test('a grade counts every node that has that much, and there is none that no node is in', () => {
  expect(legendOf(withFree(17, 16, 15.5, 1, 0.1), 'cpu')).toEqual(['≥ 16: 2', '≥ 8: 3', '≥ 1: 4', 'Less: 1']);
  expect(mapRoom(withFree(17, 16, 0.5), 'cpu')).toMatchObject({ total: 33_500n, largest: 17_000n });
});

test('one huge node leaves the others their shades', () => {
  const { tiles } = mapRoom(withFree(4096, 16, 16, 8, 8, 4, 4, 2, 2, 1, 1, 0.5, 0.5), 'cpu');
  expect(tiles.map(({ shade }) => shade.at(-1)).join('')).toBe('0001122334455');
});

test('taints close a node unless they are tolerated, and reserved room is not free', () => {
  const tainted = (effect: string) => node({ cpu: '8000m' }, { taints: [{ key: 'a', effect }] });
  const reserved = node({ cpu: '8000m', pods: '9' }, { reserved: { cpu: '6000m', pods: '1' } });
  const nodes = [tainted('NoExecute'), tainted('PreferNoSchedule'), reserved];
  expect(legendOf(nodes, 'cpu')).toEqual(['≥ 8: 1', '≥ 2: 2', 'Tainted: 1']);
  expect(legendOf(nodes, 'cpu', true)).toEqual(['≥ 8: 2', '≥ 2: 3']);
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

test("the map of GPUs holds the nodes that have any vendor's, whose own taint does not close them", () => {
  const withGpus = (name: string, free: string) =>
    node({ [name]: free }, { allocatable: { [name]: '8' }, taints: [{ key: name, effect: 'NoSchedule' }] });
  const { legend } = mapRoom(
    [withGpus('nvidia.com/gpu', '3'), withGpus('amd.com/gpu', '0'), node({})],
    'gpu',
  );
  expect(legend.map(({ title, count }) => `${title}: ${count}`)).toEqual(['≥ 2: 1', 'None: 1']);
});
