import { describe, expect, it } from 'vitest';
import { contentsOfDump, workloadIn } from '../../../../test/builders/dumps.js';
import { node, pod } from '../../../../test/builders/objects.js';
import { contentsOf, observedList, prepared, template } from '../../../../test/builders/workloads.js';
import type { Pod } from '../../kubernetes/objects.js';
import { admit } from '../admission/admit.js';
import { ClusterObjects } from '../admission/cluster-objects.js';
import type { FitOptions } from '../fit-options.js';
import { fit, nodesToAssume } from '../fit.js';
import { withoutLowerPriority } from './lower-priority.js';
import { victimsOf } from './victims.js';

const [HOST, ZONE] = ['kubernetes.io/hostname', 'zone'];
const CLASSES = [
  { metadata: { name: 'high' }, value: 100 },
  { metadata: { name: 'polite' }, value: 100, preemptionPolicy: 'Never' },
];
const HINT = 'preempting pods of lower priority would make room for more';
const PORT = { containers: [{ name: 'app', ports: [{ containerPort: 80, hostPort: 80 }] }] };

const zoned = (name: string) => node(name, {}, { labels: { [ZONE]: name[0]! } });
const rule = (kind: 'podAffinity' | 'podAntiAffinity', app: string, topologyKey: string) => ({
  affinity: {
    [kind]: {
      requiredDuringSchedulingIgnoredDuringExecution: [
        { topologyKey, labelSelector: { matchLabels: { app } } },
      ],
    },
  },
});
const spread = (topologyKey: string) => ({
  topologySpreadConstraints: [{ topologyKey, maxSkew: 1, labelSelector: { matchLabels: { app: 'web' } } }],
});
const running = (on: string | undefined, cpu: string, priority: number, app = 'other', spec: object = {}) =>
  pod(on, { cpu }, { metadata: { labels: { app } }, spec: { priority, ...spec } });
const nominated = (to: string, cpu: string, priority: number, app?: string, spec?: object): Pod => ({
  ...running(undefined, cpu, priority, app, spec),
  status: { nominatedNodeName: to },
});
const victims = (...list: [priority: number, pods: number][]) =>
  list.map(([priority, pods]) => ({ namespace: 'default', priority, pods }));

/** Nodes of 4 CPU, each in the zone that its name starts with. */
const clusterOf = (names: string[], pods: Pod[]) =>
  contentsOfDump([
    ...names.map((name) => ({ kind: 'Node', ...zoned(name) })),
    ...pods.map((each) => ({ kind: 'Pod', ...each })),
    ...CLASSES.map((each) => ({ kind: 'PriorityClass', ...each })),
  ]);
const asking = (cpu: string, spec: object = {}, metadata: object = {}) =>
  prepared(template({ cpu }, { priorityClassName: 'high', ...spec }, metadata));

async function answer(
  names: string[],
  pods: Pod[],
  cpu: string,
  spec: object = {},
  options: FitOptions = {},
) {
  const contents = await clusterOf(names, pods);
  const full = fit(contents, asking(cpu, spec), { include: ['preemption'], ...options });
  const plain = fit(contents, asking(cpu, spec), options);
  expect(plain.withPreemption).toBeUndefined();
  expect(plain.reasons).toEqual(full.reasons);
  expect(plain.reasons.some((each) => each.startsWith('preempting'))).toBe(
    full.withPreemption!.replicas! > full.replicas!,
  );
  return full;
}

describe('room by preemption', () => {
  it('evicts only lower pods, and reprieves the most important that still fit', async () => {
    const pods = [running('a1', '1', 100), running('a1', '1', 5), running('a1', '1', 1)];
    const found = await answer(['a1'], pods, '2');
    expect(found).toMatchObject({ replicas: 0, withPreemption: { replicas: 1, victims: victims([1, 1]) } });
    expect(found.reasons).toEqual(['1 node: insufficient cpu', HINT]);
    expect(found.notEvaluated).toEqual([]);
  });

  it('loses a pod to an early replica that would have fitted in the end', async () => {
    const pods = [running('a1', '2', 3), running('a1', '800m', 2), running('a1', '400m', 1)];
    const { withPreemption } = await answer(['a1'], pods, '1600m');
    expect(withPreemption).toEqual({ replicas: 2, victims: victims([2, 1], [3, 1]) });
  });

  it.each([
    ['preemptionPolicy: Never', { priorityClassName: 'polite' }],
    ['no class', { priorityClassName: '' }],
    ['a node name', { nodeName: 'a1' }],
    ['a missing class', { priorityClassName: 'absent' }],
  ])('adds nothing with %s', async (_name, spec) => {
    const found = await answer(['a1'], [running('a1', '4', 0)], '1', spec);
    expect(found.withPreemption).toEqual({ replicas: 0, victims: [] });
  });

  it('gives no hint when the lower pods are too small to help', async () => {
    const found = await answer(['a1'], [running('a1', '500m', 0)], '3');
    expect(found.withPreemption).toEqual({ replicas: 1, victims: [] });
  });

  it('takes the room of a terminating pod only if it is lower', async () => {
    const ending = (priority: number) => ({
      ...running('a1', '2', priority),
      metadata: { deletionTimestamp: '2026-01-01T00:00:00Z' },
    });
    const { withPreemption } = await answer(['a1'], [ending(0), ending(100)], '2');
    expect(withPreemption).toEqual({ replicas: 1, victims: victims([0, 1]) });
  });

  it('evicts for a host port', async () => {
    const pods = [
      running('a1', '0', 1, 'other', PORT),
      running('a1', '1', 0),
      running('a2', '0', 100, 'x', PORT),
    ];
    const { withPreemption } = await answer(['a1', 'a2'], pods, '1', PORT);
    expect(withPreemption).toEqual({ replicas: 1, victims: victims([1, 1]) });
  });

  describe.each([
    ["the replicas' anti-affinity", (key: string) => [rule('podAntiAffinity', 'db', key), {}]],
    ["a running pod's anti-affinity", (key: string) => [{}, rule('podAntiAffinity', 'web', key)]],
  ])('under %s', (_name, rules) => {
    const under = async (key: string, nodes: string[], ...others: Pod[]) => {
      const [ours, theirs] = rules(key);
      const pods = [...nodes.map((name) => running(name, '0', 1, 'db', theirs)), ...others];
      const { withPreemption, notEvaluated } = await answer(['a1', 'a2'], pods, '4', ours);
      expect(notEvaluated).toEqual([]);
      return withPreemption;
    };

    it('clears each host', async () =>
      expect(await under(HOST, ['a1', 'a2'])).toEqual({ replicas: 2, victims: victims([1, 2]) }));
    it('opens a zone whose offenders are on one node', async () =>
      expect(await under(ZONE, ['a2', 'a2'])).toEqual({ replicas: 2, victims: victims([1, 2]) }));
    it('does not if they are on two', async () =>
      expect(await under(ZONE, ['a1', 'a2'])).toEqual({ replicas: 0, victims: [] }));
    it('nor if their node has no room for a replica', async () =>
      expect(await under(ZONE, ['a2'], running('a2', '1', 100))).toEqual({ replicas: 0, victims: [] }));
  });

  it('does not preempt on a node where the pod that it seeks could be evicted', async () => {
    const pods = [
      running('a1', '1', 5, 'db'),
      running('a1', '2', 0),
      running('a2', '1', 100, 'db'),
      running('a2', '2', 1),
    ];
    const found = await answer(['a1', 'a2'], pods, '1', rule('podAffinity', 'db', HOST));
    expect(found).toMatchObject({ replicas: 2, withPreemption: { replicas: 4, victims: victims([1, 1]) } });
    expect(found.notEvaluated).toEqual([]);
  });

  it('lets a spread rise with the domain that it clears, and evicts where that costs least', async () => {
    const pods = [
      running('a1', '4', 7),
      running('a2', '4', 3),
      running('a3', '4', 9),
      running('b1', '4', 100),
    ];
    const { withPreemption } = await answer(['a1', 'a2', 'a3', 'b1'], pods, '4', spread(ZONE));
    expect(withPreemption).toEqual({ replicas: 1, victims: victims([3, 1]) });
  });

  it('evicts the lower pods that count in its spread, and says that order matters', async () => {
    const pods = [running('a1', '0', 1, 'web'), running('b1', '4', 100)];
    const found = await answer(['a1', 'b1'], pods, '1', spread(ZONE));
    expect(found).toMatchObject({ replicas: 0, withPreemption: { replicas: 1, victims: victims([1, 1]) } });
    expect(found.notEvaluated).toEqual([expect.stringContaining('with preemption, the order of binding')]);
  });

  it.each([3, 150])('stops at the quota, with the lowest victims of %i nodes', async (size) => {
    const names = Array.from({ length: size }, (_unused, index) => `a${index}`);
    const contents = await clusterOf(
      names,
      names.slice(1).map((name, index) => running(name, '4', 99 - index)),
    );
    const quota = {
      metadata: { name: 'q', namespace: 'default' },
      status: { hard: { pods: '2' }, used: { pods: '0' } },
    };
    contents.resourceQuotas = observedList([quota]);
    const found = fit(contents, asking('4', {}, { namespace: 'default' }), { include: ['preemption'] });
    expect(found.withPreemption).toEqual({ replicas: 2, victims: victims([101 - size, 1]) });
    expect(found.notEvaluated).toEqual(size > 100 ? [expect.stringContaining('may pick other nodes')] : []);
  });

  it.each([
    ['one limit', [ZONE], undefined, 121],
    ['one limit and a quota', [ZONE], '100', 100],
    ['two limits', [ZONE, HOST], undefined, 121],
  ])('fills the free room first in a large cluster, under %s', async (_name, keys, pods, replicas) => {
    const names = Array.from({ length: 130 }, (_unused, index) => `${index < 60 ? 'a' : 'b'}${index}`);
    // Each zone has 20 empty nodes, and a replica takes a node.
    const full = names.filter((_name, index) => index >= 20 && index < 110);
    const contents = await clusterOf(
      names,
      full.map((name) => running(name, '4', 1)),
    );
    const quota = {
      metadata: { name: 'q', namespace: 'default' },
      status: { hard: { pods: pods! }, used: { pods: '0' } },
    };
    contents.resourceQuotas = observedList(pods ? [quota] : []);
    const topologySpreadConstraints = keys.flatMap((key) => spread(key).topologySpreadConstraints);
    const podSet = asking('4', { topologySpreadConstraints }, { namespace: 'default' });
    expect(fit(contents, podSet, { include: ['preemption'] })).toMatchObject({
      replicas: 40,
      withPreemption: { replicas, victims: victims([1, replicas - 40]) },
    });
  });

  it('says that volumes are not followed through evictions', async () => {
    const contents = await clusterOf(['a1'], [running('a1', '4', 0)]);
    const podSet = asking('1', {
      volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'data' } }],
    });
    const { notEvaluated } = fit(contents, podSet, { include: ['preemption'] });
    expect(notEvaluated).toContainEqual(expect.stringContaining('only for their volumes'));
  });

  it.each([
    ['another workload', prepared(template({ cpu: '1' }))],
    ['the same workload', asking('1')],
  ])('never takes room that is reserved for %s', async (_name, podSet) => {
    const reserved = [{ podSet, count: 2, nodes: [['a1', 2]] as [string, number][] }];
    const found = await answer(['a1'], [running('a1', '2', 0)], '1', {}, { reserved });
    expect(found).toMatchObject({ replicas: 0, withPreemption: { replicas: 2, victims: victims([0, 1]) } });
  });

  it('stays within a node group', async () => {
    const contents = await clusterOf(['a1', 'a2'], [running('a1', '4', 1), running('a2', '4', 2)]);
    const { nodes } = contents.state!.value;
    const scope = { name: 'second', mask: nodes.matching([{ key: HOST, operator: 'In', values: ['a2'] }]) };
    const { withPreemption } = fit(contents, asking('1'), { scope, include: ['preemption'] });
    expect(withPreemption).toEqual({ replicas: 4, victims: victims([2, 1]) });
  });

  it("is absent, with the reason, without the pods' priorities or the workload's", async () => {
    const older = contentsOf([zoned('a1')], [running('a1', '4', 0)], {
      priorityClasses: observedList(CLASSES),
    });
    const classless = { ...(await clusterOf(['a1'], [running('a1', '4', 0)])), priorityClasses: undefined };
    for (const [contents, cause] of [
      [older, 'does not report the priorities of pods'],
      [classless, "the pod's priority is not known"],
    ] as const) {
      const found = fit(contents, asking('1'), { include: ['preemption'] });
      expect(found.withPreemption).toBeUndefined();
      expect(found.notEvaluated).toContainEqual(expect.stringContaining(cause));
      expect(found.reasons).toEqual(['1 node: insufficient cpu']);
    }
  });

  it('finds the victims of several pod sets on one node', async () => {
    const pods = [
      running('a1', '1', 3),
      running('a1', '1', 2),
      running('a1', '0', 9, 'x', PORT),
      running('a2', '4', 1),
    ];
    const contents = await clusterOf(['a1', 'a2'], pods);
    const state = contents.state!.value;
    const placed = (count: number, cpu: string, spec?: object) => ({
      admitted: admit(asking(cpu, spec), new ClusterObjects(contents)),
      count,
    });
    const demand = new Map([[state.nodes.find('a1')!, [placed(3, '1'), placed(1, '0', PORT)]]]);
    expect(victimsOf(state, 100, demand)).toEqual(victims([2, 1], [9, 1]));
    expect(withoutLowerPriority(state, 3).availableOn(state.nodes.find('a1')!, 'cpu')).toBe(3000n);
    expect(withoutLowerPriority(state, 1)).toBe(state);
  });
});

describe('a nominated pod', () => {
  const replicas = async (pods: Pod[], spec?: object) =>
    (await answer(['a1', 'a2'], pods, '1', spec)).replicas;

  it('holds room against pods of equal or lower priority, even by preemption', async () => {
    const found = await answer(['a1'], [running('a1', '2', 0), nominated('a1', '3', 100)], '1');
    expect(found).toMatchObject({ replicas: 0, withPreemption: { replicas: 1 }, notEvaluated: [] });
    expect(found.reasons).toContain('room is held for 1 nominated pod');
    expect(await replicas([nominated('a1', '3', 99)])).toBe(8);
    expect(await replicas([nominated('gone', '3', 100)])).toBe(8);
    expect(await replicas([nominated('a1', '3', 100)], { nodeName: 'a1' })).toBe(4);
  });

  it('holds it while its victim terminates, on a cluster that reports no classes', async () => {
    const victim = pod('a1', { cpu: '2' }, { metadata: { deletionTimestamp: '2026-01-01T00:00:00Z' } });
    const contents = {
      ...(await clusterOf(['a1'], [victim, nominated('a1', '4', 1000)])),
      priorityClasses: undefined,
    };
    expect(fit(contents, workloadIn(template({ cpu: '1' })).podSets[0]!)).toMatchObject({
      replicas: 0,
      notEvaluated: ['PriorityClasses: the cluster has not reported them'],
    });
  });

  it('closes its own node for ports and anti-affinity, and not the rest of the zone', async () => {
    expect(await replicas([nominated('a1', '0', 100, 'db', PORT)], PORT)).toBe(1);
    expect(await replicas([nominated('a1', '0', 100, 'db')], rule('podAntiAffinity', 'db', ZONE))).toBe(4);
    expect(await replicas([nominated('a1', '0', 100, 'db', rule('podAntiAffinity', 'web', ZONE))])).toBe(4);
  });

  it('satisfies no affinity', async () => {
    expect(await replicas([nominated('a1', '0', 100, 'db')], rule('podAffinity', 'db', HOST))).toBe(0);
  });

  it('counts in a spread on its own node, and does not raise the minimum for others', async () => {
    const found = await answer(
      ['a1', 'a2'],
      [nominated('a1', '0', 100, 'web'), running('a2', '3', 100)],
      '1',
      spread(HOST),
    );
    expect(found).toMatchObject({ replicas: 2, notEvaluated: [] });
    const twice = [nominated('a1', '0', 100, 'web'), nominated('a1', '0', 100, 'web')];
    expect(await replicas(twice, spread(HOST))).toBe(1);
  });

  it("keeps a reservation off its room, and is named where it has taken a reservation's", async () => {
    const contents = await clusterOf(['a1', 'a2'], [nominated('a1', '4', 100), running('a2', '2', 100)]);
    expect(nodesToAssume(contents, asking('1'), 2)).toEqual([['a2', 2]]);
    const reserved = [{ podSet: asking('2'), count: 1, nodes: [['a1', 1]] as [string, number][] }];
    expect(fit(contents, asking('1'), { reserved }).notEvaluated).toEqual([
      expect.stringContaining('reserved on the node of a nominated pod'),
    ]);
  });
});
