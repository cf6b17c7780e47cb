import { expect, it } from 'vitest';
import { node, pod } from '../../../test/builders/objects.js';
import { contentsOf, observed, prepared, template } from '../../../test/builders/workloads.js';
import { fit } from '../fit/fit.js';
import type { ClusterState } from './cluster-state.js';
import { nodeInfoOf } from './node-info.js';
import { podReader } from './pod-info.js';

const HOST = 'kubernetes.io/hostname';
const db = pod('a', { cpu: '3' }, { metadata: { labels: { app: 'db' } } });
const twoNodes = () => contentsOf([node('a'), node('b')], [db]).state!.value;
const replicasIn = (state: ClusterState, spec = {}) =>
  fit({ state: observed(state), errors: {} }, prepared(template({ cpu: 1 }, spec))).replicas;

it('lets a fork assume and remove pods, and add and remove nodes, and leaves its parent as it was', () => {
  const state = twoNodes();
  const fork = state.fork();
  const running = state.pods.all()[0]!.pod;
  const counts = [];
  fork.assume(running, fork.slotFor('b'));
  counts.push(replicasIn(fork));
  fork.removePod(running, fork.slotFor('a'));
  counts.push(replicasIn(fork));
  fork.addNode(nodeInfoOf(node('c', { cpu: '10' })));
  counts.push(replicasIn(fork));
  fork.removeNode('a');
  counts.push(replicasIn(fork));
  expect(counts).toEqual([2, 5, 15, 11]);
  expect([replicasIn(state), state.nodes.size, [...state.pods.countsOf(running)!]]).toEqual([
    5,
    2,
    [[state.slotFor('a'), 1]],
  ]);
});

it('hides from the rules between pods a pod that a fork has removed', () => {
  const state = twoNodes();
  const terms = [{ topologyKey: HOST, labelSelector: { matchLabels: { app: 'db' } } }];
  const avoiding = {
    affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: terms } },
  };
  const fork = state.fork();
  fork.removePod(state.pods.all()[0]!.pod, state.slotFor('a'));
  expect([replicasIn(fork, avoiding), replicasIn(state, avoiding), fork.pods.all()]).toEqual([8, 4, []]);
});

it('refuses to remove a pod that is not there', () => {
  const state = twoNodes();
  expect(() => state.removePod(state.pods.all()[0]!.pod, state.slotFor('b'))).toThrow('fewer such pods');
});

it('counts the pods of a name once its node arrives', () => {
  const state = contentsOf([], [db]).state!.value;
  state.addNode(nodeInfoOf(node('a')));
  expect(replicasIn(state)).toBe(1);
});

it('stays exact when a pod that requests more than 2^53 comes and goes, in any of many resources', () => {
  const state = twoNodes();
  const many = Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`example.com/r${index}`, '1']));
  const huge = podReader('per-container')(pod('a', { ...many, cpu: '1e30' }));
  const slot = state.slotFor('a');
  state.assume(huge, slot, 3);
  expect([
    replicasIn(state),
    state.requestedOn(slot, 'cpu'),
    state.requestedOn(slot, 'example.com/r29'),
  ]).toEqual([4, 3n * 10n ** 33n + 3000n, 3n]);
  state.removePod(huge, slot, 3);
  expect([replicasIn(state), [...state.requestsOn(slot)]]).toEqual([
    5,
    [
      ['cpu', 3000n],
      ['pods', 1n],
    ],
  ]);
});

it("knows a pod's priority, owner and constraints only where its sender reports them", () => {
  const plain = pod('a');
  const owner = { kind: 'Job', name: 'train' };
  const special = pod(
    'a',
    {},
    { metadata: { ownerReferences: [owner] }, spec: { priority: 7, nodeSelector: { a: 'b' } } },
  );
  const current = podReader('per-container', ['podPriority', 'podOwner', 'podConstraints']);
  expect(podReader('per-container')(plain)).toMatchObject({
    priority: undefined,
    owner: undefined,
    constraints: undefined,
  });
  expect(current(plain)).toMatchObject({ priority: 0, owner: null, constraints: {} });
  expect(current(special)).toMatchObject({ priority: 7, owner, constraints: { nodeSelector: { a: 'b' } } });
});
