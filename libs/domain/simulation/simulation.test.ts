import { describe, expect, it } from 'vitest';
import { Dice } from '../../../test/builders/dice.js';
import { node, pod, podOf, times } from '../../../test/builders/objects.js';
import { contentsOf, observedList, prepared, reportedContents } from '../../../test/builders/workloads.js';
import { HOST, randomPodTemplate, randomZonedNodes, ZONE } from '../../../test/builders/zoned-cluster.js';
import type { ClusterContents } from '../cluster/cluster-contents.js';
import type { ClusterState } from '../cluster/cluster-state.js';
import { podInfoOf } from '../fit/assume.js';
import { nextChoices } from '../fit/counting/domain-limits.js';
import { Scratch } from '../fit/feasible-nodes.js';
import { runFilters } from '../fit/filters/filters.js';
import { parseLabelSelector } from '../kubernetes/label-selector.js';
import type { Pod } from '../kubernetes/objects.js';
import { finish } from '../steps.js';
import type { PodSet } from '../workload/pod-set.js';
import { simulateCluster } from './cluster-simulation.js';

const scratch = new Scratch();
const inZone = (name: string) => node(name, {}, { labels: { [ZONE]: name[0]!, pool: 'all' } });
const steps = (contents: ClusterContents, scaleUp = false, text = `${ZONE}=a`) =>
  simulateCluster(
    contents,
    { nodeSelector: { text, requirements: parseLabelSelector(text) } },
    { scaleUp, scratch },
  );
const losingA = (pods: Pod[], rest = {}, scaleUp = false) =>
  finish(steps(reportedContents(['a1', 'b1'].map(inZone), pods, rest), scaleUp)).scenarios![0]!;

it('binds the pods of controllers again, lists the bare ones, and lets the rest go with their nodes', () => {
  const leaving = podOf('ReplicaSet/old', 'a1');
  leaving.metadata!.deletionTimestamp = '2026-01-01T00:00:00Z';
  const pods = [
    ...times(3, podOf('ReplicaSet/web', 'a1', { cpu: '1' })),
    podOf('ReplicaSet/web', 'b1', { cpu: '2' }),
    ...[podOf('DaemonSet/logs', 'a1'), podOf('Node/', 'a1'), leaving, pod('a1')],
  ];
  expect(losingA(pods)).toEqual({
    lost: `${ZONE}=a`,
    nodes: 1,
    displaced: 3,
    rebound: 2,
    stranded: [
      {
        namespace: 'default',
        workload: 'ReplicaSet/web',
        pods: 1,
        requests: { cpu: '1000m', pods: '1' },
        reasons: ['1 node: insufficient cpu'],
      },
    ],
    withoutController: [{ namespace: 'default', pods: 1, requests: { pods: '1' } }],
    notEvaluated: [],
  });
});

it('binds by priority, and flags pods that compete or could preempt', () => {
  const [low, high] = [0, 9].map(
    (priority) => (nodeName: string) => podOf(`Job/p${priority}`, nodeName, { cpu: '3' }, { priority }),
  );
  expect(losingA([low!('a1'), high!('a1')])).toMatchObject({
    stranded: [{ workload: 'Job/p0' }],
    orderDependent: true,
  });
  const preempting = losingA([high!('a1'), low!('b1')]);
  expect([preempting.orderDependent, preempting.notEvaluated[1]]).toEqual([
    true,
    expect.stringContaining('could preempt'),
  ]);
  expect(losingA([low!('a1'), high!('b1')]).orderDependent).toBeUndefined();
});

it("strands the replicas whose own volume is in the zone, but not an ephemeral volume's", () => {
  const user = (name: string) =>
    podOf('StatefulSet/db', 'a1', {}, { volumes: [{ persistentVolumeClaim: { claimName: name } }] });
  const volume = (name: string, ...values: string[]) => ({
    metadata: { name },
    spec: {
      nodeAffinity: {
        required: {
          nodeSelectorTerms: [{ matchExpressions: [{ key: ZONE, operator: 'In' as const, values }] }],
        },
      },
    },
  });
  const claim = (name: string, ownerReferences?: { kind: string }[]) => ({
    metadata: { namespace: 'default', name, ownerReferences },
    spec: {
      volumeName: name,
      storageClassName: 'ssd',
      accessModes: ['ReadWriteOnce'],
      resources: { requests: { storage: '1Gi' } },
    },
  });
  const scenario = losingA(['zonal', 'regional', 'scratch'].map(user), {
    persistentVolumes: observedList([
      volume('zonal', 'a'),
      volume('regional', 'a', 'b'),
      volume('scratch', 'a'),
    ]),
    persistentVolumeClaims: observedList([
      claim('zonal'),
      claim('regional'),
      claim('scratch', [{ kind: 'Pod' }]),
    ]),
    storageClasses: observedList([
      { metadata: { name: 'ssd' }, provisioner: 'disk', volumeBindingMode: 'WaitForFirstConsumer' },
    ]),
  });
  expect(scenario).toMatchObject({
    rebound: 2,
    stranded: [{ pods: 1, reasons: ["1 node: couldn't reach the volume of claim zonal"] }],
  });
  expect(losingA([user('zonal')]).notEvaluated.join()).toContain(
    'PersistentVolumeClaims: the cluster has not reported them',
  );
});

it('says what the filters had to assume', () => {
  const term = { topologyKey: HOST, namespaceSelector: { matchLabels: { tier: 'prod' } }, labelSelector: {} };
  const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } };
  const { notEvaluated } = losingA([podOf('Job/a', 'a1'), podOf('Job/b', 'b1', {}, { affinity })]);
  expect(notEvaluated.join()).toContain('namespace label tier');
});

it('adds nodes for the stranded pods, but none in the zone that is lost', () => {
  const pods = [
    ...['a1', 'b1'].map((name) => podOf('ReplicaSet/web', name, { cpu: '3' })),
    podOf('ReplicaSet/pinned', 'a1', { cpu: '1' }, { nodeSelector: { [ZONE]: 'a' } }),
  ];
  const scenario = losingA(
    pods,
    { declaredPools: [{ name: 'all', nodeSelector: { pool: 'all' }, maxNodes: 9 }] },
    true,
  );
  expect(scenario).toMatchObject({
    rebound: 0,
    withScaleUp: {
      rebound: 1,
      stranded: [{ workload: 'ReplicaSet/pinned' }],
      pools: [{ name: 'all', nodes: 1 }],
    },
  });
  expect(scenario.notEvaluated.join()).toContain('the cloud may refuse');
});

describe('with scale-up', () => {
  const pool = (maxNodes: number, more = {}) => ({
    declaredPools: [{ name: 'all', nodeSelector: { pool: 'all' }, maxNodes, ...more }],
  });
  const full = podOf('Job/full', 'b1', { cpu: '4' });

  it('flags pods that compete for the last new node', () => {
    const pods = [
      full,
      podOf('Job/large', 'a1', { cpu: '4' }),
      ...times(2, podOf('Job/small', 'a1', { cpu: '2' })),
    ];
    expect([2, 9].map((maxNodes) => losingA(pods, pool(maxNodes), true).orderDependent)).toEqual([
      true,
      undefined,
    ]);
  });

  it('binds a pod once the one that it seeks has a new node', () => {
    const term = { topologyKey: HOST, labelSelector: { matchLabels: { app: 'cache' } } };
    const affinity = { podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } };
    const pods = [
      full,
      podOf('Job/app', 'a1', { cpu: '2' }, { affinity }),
      podOf('Job/cache', 'a1', { cpu: '1' }),
    ];
    expect(losingA(pods, pool(9), true).withScaleUp).toMatchObject({ rebound: 2, pools: [{ nodes: 1 }] });
  });

  it("gives a new node none of the labels that hold its sibling's name", () => {
    const own = { 'example.com/nodename': 'n1' };
    const nodes = [node('n1', {}, { labels: { pool: 'all', ...own } })];
    const contents = reportedContents(
      nodes,
      [podOf('Job/tied', 'n1', {}, { nodeSelector: own }), podOf('Job/free', 'n1')],
      pool(2),
    );
    expect(finish(steps(contents, true, `${HOST}=n1`)).scenarios![0]!.withScaleUp).toMatchObject({
      rebound: 1,
      stranded: [{ workload: 'Job/tied' }],
    });
  });

  it('does not take a template without a zone to be outside the zone of all its nodes', () => {
    const declared = pool(9, {
      nodeSelector: { [HOST]: 'a1' },
      template: { status: { allocatable: { cpu: '8' } } },
    });
    expect(losingA([full, podOf('Job/x', 'a1', { cpu: '1' })], declared, true).withScaleUp).toMatchObject({
      rebound: 0,
      unknownPools: ['all'],
    });
  });
});

it('answers for the cluster as it was, although that changes meanwhile', () => {
  const contents = reportedContents(['a1', 'b1'].map(inZone), [podOf('Job/x', 'a1', { cpu: '1' })]);
  const simulation = steps(contents);
  simulation.next();
  contents.state!.value.removeNode('b1');
  expect(finish(simulation).scenarios).toMatchObject([{ rebound: 1 }]);
});

it('has no answer from an agent that does not report owners', () => {
  expect(finish(steps(contentsOf([inZone('a1')], [podOf('Job/x', 'a1')])))).toMatchObject({
    reasons: [expect.stringContaining('does not report')],
  });
});

/** Binds the pods in any order, each to any node that takes it, until none finds one. Gives where each went. */
function bindAtRandom(dice: Dice, state: ClusterState, podSets: PodSet[]) {
  const nodes = podSets.map((): number | undefined => undefined);
  for (let hasBound = true; hasBound;) {
    hasBound = false;
    const order = podSets
      .map((podSet, index) => ({ podSet, index, turn: dice.between(0, 999) }))
      .sort((a, b) => a.turn - b.turn);
    for (const { podSet, index } of order.filter((each) => nodes[each.index] === undefined)) {
      const request = { podSet, resources: podSet.resources };
      const { feasible, limits } = runFilters(state, request, scratch);
      nodes[index] = dice.pick(...nextChoices(feasible, limits));
      if (nodes[index] === undefined) continue;
      state.assume(podInfoOf(request), nodes[index]);
      hasBound = true;
    }
  }
  return nodes;
}

it('flags every outcome that another order of binding changes', () => {
  const seeds = Number(process.env.SIMULATION_SEEDS ?? 150);
  let certain = 0;
  for (let seed = 1; seed <= seeds; seed++) {
    const dice = new Dice(seed);
    const nodes = randomZonedNodes(dice, 'n');
    const templates = dice
      .list(2, 6, (index) => times(dice.between(1, 7), randomPodTemplate(dice, `app-${index}`, 'app-0')))
      .flat();
    const empty = reportedContents(nodes).state!.value;
    const running = bindAtRandom(
      dice,
      empty.fork(),
      templates.map((each) => prepared(each)),
    ).flatMap((slot, index) =>
      slot === undefined ? [] : [{ template: templates[index]!, node: nodes[slot]! }],
    );
    const podsOf = (some: typeof running) =>
      some.map(({ template, node: on }) =>
        podOf(`ReplicaSet/${template.metadata.labels.app}`, on.metadata.name, {}, template.spec),
      );
    const scenario = finish(steps(reportedContents(nodes, podsOf(running)))).scenarios![0]!;
    if (scenario.orderDependent) continue;
    certain++;
    const isLost = ({ metadata }: (typeof nodes)[number]) => metadata.labels![ZONE] === 'a';
    const rest = reportedContents(
      nodes.filter((each) => !isLost(each)),
      podsOf(running.filter((each) => !isLost(each.node))),
    );
    const displaced = running.filter((each) => isLost(each.node)).map(({ template }) => prepared(template));
    for (let round = 0; round < 15; round++) {
      const bound = bindAtRandom(dice, rest.state!.value.fork(), displaced).filter(
        (slot) => slot !== undefined,
      );
      expect(bound.length, `seed ${seed}`).toBe(scenario.rebound);
    }
  }
  expect(certain).toBeGreaterThan(seeds / 4);
  if (process.env.SIMULATION_SEEDS) console.error({ seeds, certain });
});
