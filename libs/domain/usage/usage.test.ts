import { expect, it } from 'vitest';
import { Dice } from '../../../test/builders/dice.js';
import { node, pod } from '../../../test/builders/objects.js';
import { observedList, reportedContents } from '../../../test/builders/workloads.js';
import type { ClusterContents } from '../cluster/cluster-contents.js';
import { parseFormatted } from '../kubernetes/quantity.js';
import { finish } from '../steps.js';
import { nodeFigures } from '../summary/resource-figures.js';
import { clusterUsage } from './cluster-usage.js';
import { FleetUsage } from './fleet-usage.js';
import { parseGrouping } from './usage-key.js';

function usageOf(clusters: ClusterContents[], by: string, limit = 100) {
  const sums = new FleetUsage();
  clusters.forEach((each, index) =>
    finish(sums.add(finish(clusterUsage(each, parseGrouping(by))), index > 0)),
  );
  return [...finish(sums.top(limit))];
}

function randomCluster(dice: Dice) {
  const nodes = dice.list(0, 6, (index) => {
    const labels = {
      ...dice.maybe(70, () => ({ zone: dice.pick('a', 'b', '') })),
      ...dice.maybe(15, () => ({ type: 'virtual-kubelet' })),
    };
    return node(`n${index}`, { 'example.com/gpu': '1' }, { labels, ready: dice.pick(true, true, false) });
  });
  const pods = dice.list(0, 40, () =>
    pod(
      dice.maybe(85, () => `n${dice.between(0, 6)}`),
      {
        cpu: dice.pick('1m', '250m', '3'),
        memory: dice.pick('1', '1Gi', '3Ei'),
        ...dice.maybe(20, () => ({ 'example.com/gpu': '1' })),
      },
      {
        metadata: {
          namespace: dice.pick('a', 'b', 'c'),
          labels: dice.maybe(70, () => ({ team: dice.pick('x', 'constructor', '') })),
          deletionTimestamp: dice.maybe(10, () => '2026-01-01T00:00:00Z'),
        },
        spec: { priority: dice.pick(-1, 0, 100) },
      },
    ),
  );
  return reportedContents(nodes, pods);
}

it.each(['namespace', 'priority', 'label:team', 'node-label:zone'])(
  "by %s adds up to the clusters' requested",
  (by) => {
    for (let seed = 1; seed <= 100; seed++) {
      const dice = new Dice(seed);
      const clusters = dice.list(1, 3, () => randomCluster(dice));
      const items = usageOf(clusters, by, dice.pick(1, 100));
      for (const resource of ['cpu', 'memory', 'pods', 'example.com/gpu']) {
        const sum = (all: (Record<string, { requested: string }> | undefined)[]) =>
          all.reduce((total, each) => total + parseFormatted(each?.[resource]?.requested ?? '0'), 0n);
        const figures = clusters.map(({ state }) => nodeFigures(state!.value, state!.value.nodes.order));
        expect(
          [sum(items.map(({ resources }) => resources)), sum(items.map(({ stale }) => stale?.resources))],
          `seed ${seed}`,
        ).toEqual([sum(figures), sum(figures.slice(1))]);
      }
    }
  },
);

it('puts beside a namespace the lowest quota that covers all of its pods, and what is requested under that', () => {
  const quota = (name: string, spec: object) => ({ metadata: { name, namespace: 'shop' }, spec });
  const quotas = [
    quota('a', { hard: { cpu: '10', 'requests.storage': '1Gi', 'limits.cpu': '1' } }),
    quota('b', { hard: { 'requests.cpu': '8', 'count/pods': '5' } }),
    quota('c', { hard: { cpu: '1' }, scopes: ['BestEffort'] }),
  ];
  const cluster = (rest = {}) =>
    reportedContents([node('n')], [pod('n', { cpu: '3' }, { metadata: { namespace: 'shop' } })], rest);
  expect(
    usageOf([cluster({ resourceQuotas: observedList(quotas) }), cluster()], 'namespace')[0]!.resources,
  ).toEqual({
    cpu: { requested: '6000m', pending: '0m', quota: '8000m', requestedUnderQuota: '3000m' },
    pods: { requested: '2', pending: '0', quota: '5', requestedUnderQuota: '1' },
  });
});

it.each([
  ['team', 'is not namespace, priority'],
  ['label:', 'not a label key'],
  ['label:statefulset.kubernetes.io/pod-name', 'differs for each pod'],
])('refuses by=%s', (by, why) => expect(() => parseGrouping(by)).toThrow(why));
