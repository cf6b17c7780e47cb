import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { node, pod } from '../../../test/builders/objects.js';
import { viewOf } from '../../../test/builders/workloads.js';
import type { Node, Pod } from '../kubernetes/objects.js';
import { groupPods } from '../snapshot/identical-pods.js';
import { parseFormatted } from '../kubernetes/quantity.js';
import { STORED_FIGURES } from './resource-figures.js';

function account(nodes: Node[], pods: Pod[]) {
  const ledger = viewOf(nodes, groupPods(pods)).ledger!;
  const fingerprints = [ledger.nodesFingerprint, ledger.podsFingerprint].join();
  return { fingerprints, figures: ledger.settle().figures(STORED_FIGURES) };
}

const times = <T>(length: number, make: (index: number) => T) =>
  Array.from({ length }, (_, index) => make(index));
const withInit = { spec: { initContainers: [{ resources: { requests: { cpu: '4' } } }] } };
const tainted = { taints: [{ key: 'dedicated', effect: 'NoSchedule' }] };

describe('cluster figures', () => {
  it.each<[string, Node[], Pod[], Record<string, number>]>([
    [
      'healthy, NotReady, cordoned and tainted nodes',
      [
        node('a'),
        node('b', {}, { ready: false }),
        node('c', {}, { unschedulable: true }),
        node('d', {}, tainted),
      ],
      [],
      { allocatable: 16, available: 16, schedulable: 8 },
    ],
    [
      'a Succeeded pod',
      [node('a')],
      [pod('a', { cpu: '8' }, { status: { phase: 'Succeeded' } })],
      { available: 4 },
    ],
    [
      'a bound Pending pod',
      [node('a')],
      [pod('a', { cpu: '1' }, { status: { phase: 'Pending' } })],
      { available: 3 },
    ],
    [
      'a terminating pod',
      [node('a')],
      [pod('a', { cpu: '1' }, { metadata: { deletionTimestamp: 'now' } })],
      { available: 3 },
    ],
    [
      'three pods with init 4',
      [node('a')],
      times(3, () => pod('a', { cpu: '1' }, withInit)),
      { requested: 12 },
    ],
    [
      'an overcommitted node',
      [node('a'), node('b')],
      [pod('a', { cpu: '6' })],
      { requested: 6, available: 4 },
    ],
    [
      'a node without a free pod slot',
      [node('a', { pods: '1' })],
      [pod('a')],
      { available: 4, schedulable: 0 },
    ],
    [
      'virtual nodes',
      [
        node('a'),
        node('b', { cpu: '10k' }, { labels: { type: 'virtual-kubelet' } }),
        node('c', { cpu: '10k' }, { labels: { 'liqo.io/type': 'virtual-node' } }),
      ],
      [pod('b', { cpu: '1' })],
      { total: 4, allocatable: 4, requested: 0 },
    ],
    [
      'an unbound pod',
      times(2, (i) => node(`n${i}`, { cpu: '10' })),
      [pod(undefined, { cpu: '20' })],
      { available: 20, pending: 20 },
    ],
    ['a pod on an unlisted node', [node('a')], [pod('gone', { cpu: '1' })], { requested: 0, pending: 0 }],
    [
      '1,000 pods of 1',
      [node('a', { cpu: '1k' })],
      times(1000, () => pod('a', { cpu: '1' })),
      { available: 0 },
    ],
    ['a node with no status', [{ metadata: { name: 'a' } }, node('b')], [], { total: 4, schedulable: 4 }],
    ['no nodes', [], [], { total: 0, available: 0 }],
  ])('count CPU right for %s', (_title, nodes, pods, cores) => {
    const expected = Object.entries(cores).map(([figure, amount]) => [figure, `${amount * 1000}m`]);
    expect(account(nodes, pods).figures.cpu).toMatchObject(Object.fromEntries(expected) as object);
  });

  it('stay exact past 2^53', () => {
    const nodes = [node('a', { memory: '9007199254740993' }), node('b', { memory: '8Ei' })];
    const { memory } = account(nodes, [pod('b', { memory: '1' }), pod('b', { memory: '4Ei' })]).figures;
    expect(memory?.available).toBe(String(9007199254740993n + 2n ** 62n - 1n));
  });

  const quantity = fc
    .tuple(fc.nat(5000), fc.constantFrom('', 'm', 'u', 'Ki', 'Pi'))
    .map((parts) => parts.join(''));
  const resources = fc.dictionary(
    fc.constantFrom('cpu', 'memory', 'pods', 'example.com/gpu', 'constructor'),
    quantity,
  );
  const labels = fc.dictionary(fc.constantFrom('a', 'b', '7'), fc.constantFrom('x', 'y'));
  const cluster = fc.record({
    nodes: fc
      .array(fc.tuple(resources, fc.record({ ready: fc.boolean(), labels })), { maxLength: 6 })
      .map((all) => all.map(([offered, options], index) => node(`n${index}`, offered, options))),
    pods: fc.array(
      fc
        .tuple(fc.constantFrom('n0', 'n1', 'n2', 'n5', undefined), resources, labels)
        .map(([nodeName, requests, own]) => pod(nodeName, requests, { metadata: { labels: own } })),
      { maxLength: 30 },
    ),
  });

  it('and the fingerprints do not depend on order', () => {
    const shuffle = <T>(items: T[]) => fc.shuffledSubarray(items, { minLength: items.length });
    const pairs = cluster.chain(({ nodes, pods }) =>
      fc.tuple(fc.constant({ nodes, pods }), shuffle(nodes), shuffle(pods)),
    );
    const property = fc.property(pairs, ([original, nodes, pods]) => {
      expect(JSON.stringify(account(nodes, pods))).toBe(
        JSON.stringify(account(original.nodes, original.pods)),
      );
    });
    fc.assert(property, { seed: 4, numRuns: 200 });
  });

  it('keep 0 <= schedulable <= available <= allocatable', () => {
    const property = fc.property(cluster, ({ nodes, pods }) => {
      for (const { schedulable, available, allocatable } of Object.values(account(nodes, pods).figures)) {
        const amounts = [0n, ...[schedulable, available, allocatable].map(parseFormatted)];
        expect(amounts).toEqual(amounts.toSorted((a, b) => Number(a - b)));
      }
    });
    fc.assert(property, { seed: 5, numRuns: 200 });
  });
});
