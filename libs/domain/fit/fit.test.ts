import { describe, expect, it } from 'vitest';
import { contentsOf, OBSERVED, observed, prepared, template } from '../../../test/builders/workloads.js';
import { node, pod } from '../../../test/builders/objects.js';
import type { Node, Pod } from '../kubernetes/objects.js';
import { fit } from './fit.js';

const HOST = 'kubernetes.io/hostname';
const fitOn = (nodes: Node[], pods: Pod[], manifest: unknown) =>
  fit(contentsOf(nodes, pods), prepared(manifest));
const many = (length: number, cpu: string) =>
  Array.from({ length }, (_, index) => node(`n${index}`, { cpu }));
const inZone = (name: string, zone: string, cpu = '4') => node(name, { cpu }, { labels: { zone } });
const running = (nodeName: string, app: string, metadata = {}, spec = {}) =>
  pod(nodeName, {}, { metadata: { labels: { app }, ...metadata }, spec });
const required = (topologyKey: string, app: string, rest = {}) => ({
  requiredDuringSchedulingIgnoredDuringExecution: [
    { topologyKey, labelSelector: { matchLabels: { app } }, ...rest },
  ],
});
const spreadBy = (topologyKey: string, rest = {}) => ({
  topologyKey,
  maxSkew: 1,
  whenUnsatisfiable: 'DoNotSchedule',
  labelSelector: { matchLabels: { app: 'web' } },
  ...rest,
});

describe('resources', () => {
  it('uses only the healthy node of four, and says why not the others', () => {
    const nodes = [
      node('healthy'),
      node('unready', {}, { ready: false }),
      node('cordoned', {}, { unschedulable: true }),
      node('tainted', {}, { taints: [{ key: 'nvidia.com/gpu', effect: 'NoSchedule' }] }),
    ];
    expect(fitOn(nodes, [], template({ cpu: 1 }))).toEqual({
      replicas: 4,
      reasons: [
        '1 node: cordoned (untolerated taint node.kubernetes.io/unschedulable)',
        '1 node: insufficient cpu',
        '1 node: not ready (untolerated taint node.kubernetes.io/not-ready)',
        '1 node: untolerated taint nvidia.com/gpu',
      ],
      notEvaluated: [],
      stale: false,
      observationTime: OBSERVED,
    });
  });

  it('fits nothing on a node without a pod slot', () => {
    expect(fitOn([node('a', { pods: '1' })], [pod('a')], template())).toMatchObject({
      replicas: 0,
      reasons: ['1 node: insufficient pod slots (too many pods)'],
    });
  });

  it('divides node by node, not the total', () => {
    expect(fitOn(many(10, '8'), [], template({ cpu: 12 })).replicas).toBe(0);
    expect(fitOn(many(2, '16'), [], template({ cpu: 12 })).replicas).toBe(2);
  });

  it('leaves unbound pods out', () => {
    expect(fitOn(many(2, '10'), [pod(undefined, { cpu: '20' })], template({ cpu: 2 })).replicas).toBe(10);
  });

  it('names every resource that a node lacks', () => {
    expect(fitOn([node('a')], [], template({ cpu: 8, 'example.com/fpga': 1 })).reasons).toEqual([
      '1 node: insufficient cpu',
      '1 node: insufficient example.com/fpga',
    ]);
  });

  it('counts virtual nodes, exactly past 2^53', () => {
    const virtual = node(
      'v',
      { memory: '27021597764222975', pods: '1M' },
      { labels: { type: 'virtual-kubelet' } },
    );
    expect(fitOn([virtual], [], template({ memory: '8Pi' })).replicas).toBe(2);
  });

  it('takes a pod-level request from the containers, or else from the pod-level limit', () => {
    const resources = { limits: { cpu: 2 } };
    expect(fitOn([node('a')], [], template({}, { resources })).replicas).toBe(2);
    expect(fitOn([node('a')], [], template({ cpu: 1 }, { resources })).replicas).toBe(4);
  });
});

describe('what is not known', () => {
  it('gives no count for a cluster without figures', () => {
    const errors = { pods: { reason: 'Forbidden', message: 'pods is forbidden' } };
    expect(fit({ errors }, prepared(template()))).toEqual({
      reasons: ['no figures yet: Forbidden: pods is forbidden'],
      notEvaluated: [],
    });
  });

  it('answers from kept figures, marked stale', () => {
    const state = observed(contentsOf([node('a')]).state!.value, true);
    expect(fit({ state, errors: {} }, prepared(template({ cpu: 1 })))).toMatchObject({
      replicas: 4,
      stale: true,
    });
  });

  it.each([
    [
      {
        volumes: [
          { name: 'data', persistentVolumeClaim: {} },
          { name: 'tmp', emptyDir: {} },
        ],
      },
      'volume data',
    ],
    [{ runtimeClassName: 'kata' }, 'RuntimeClass kata'],
    [{ schedulerName: 'volcano' }, 'volcano'],
    [{ schedulingGates: [{ name: 'example.com/wait' }] }, 'example.com/wait'],
    [{ nodeName: 'a' }, 'bypasses the scheduler'],
    [
      {
        affinity: {
          podAffinity: required(HOST, 'db', { namespaceSelector: { matchLabels: { team: 'x' } } }),
        },
      },
      'namespace label team',
    ],
    [
      { topologySpreadConstraints: [spreadBy(HOST, { matchLabelKeys: ['apps.kubernetes.io/pod-index'] })] },
      'per-pod label',
    ],
  ])('names %j in notEvaluated', (spec, note) => {
    expect(fitOn([node('a')], [], template({}, spec)).notEvaluated).toEqual([expect.stringContaining(note)]);
  });

  it("names a running pod's anti-affinity that depends on a namespace label, and errs low", () => {
    const podAntiAffinity = required(HOST, 'web', { namespaceSelector: { matchLabels: { team: 'x' } } });
    const pods = [running('a', 'db', {}, { affinity: { podAntiAffinity } })];
    expect(fitOn([node('a')], pods, template())).toMatchObject({
      replicas: 0,
      notEvaluated: ["a running pod's anti-affinity depends on the namespace label team"],
    });
  });
});

describe('host ports', () => {
  const withPort = (port: object) => ({ containers: [{ ports: [port] }] });

  it.each([
    [{ hostPort: 80 }, 0],
    [{ hostPort: 80, hostIP: '10.0.0.1' }, 0],
    [{ hostPort: 80, hostIP: '10.0.0.2' }, 1],
    [{ hostPort: 80, protocol: 'UDP' }, 1],
    [{ containerPort: 80 }, 109],
  ])('beside 10.0.0.1:80, %j fits %i times', (port, replicas) => {
    const pods = [running('a', 'db', {}, withPort({ hostPort: 80, hostIP: '10.0.0.1' }))];
    expect(fitOn([node('a')], pods, template({}, withPort(port))).replicas).toBe(replicas);
  });

  it('takes a container port on the host network for a host port', () => {
    const spec = { hostNetwork: true, ...withPort({ containerPort: 80 }) };
    expect(fitOn(many(3, '4'), [], template({}, spec)).replicas).toBe(3);
  });
});

describe('rules between pods', () => {
  const zones = [inZone('a1', 'a'), inZone('a2', 'a'), inZone('b1', 'b', '16'), node('bare')];
  const count = (spec: object, pods: Pod[] = []) => fitOn(zones, pods, template({ cpu: 1 }, spec)).replicas;

  it('follows running pods in its own namespace only', () => {
    const affinity = { podAffinity: required('zone', 'db') };
    expect(count({ affinity }, [running('a1', 'db')])).toBe(8);
    expect(count({ affinity }, [running('a1', 'db', { namespace: 'other' })])).toBe(0);
  });

  it('lets the first of replicas that seek each other choose the zone, and says so', () => {
    const answer = fitOn(
      zones,
      [],
      template({ cpu: 1 }, { affinity: { podAffinity: required('zone', 'web') } }),
    );
    expect(answer).toMatchObject({ replicas: 16, orderDependent: true });
    expect(answer.notEvaluated).toEqual([expect.stringContaining('order of binding')]);
  });

  it('puts one replica in each zone, and any number on a node in none', () => {
    expect(count({ affinity: { podAntiAffinity: required('zone', 'web') } })).toBe(1 + 1 + 4);
  });

  it('keeps away from running pods that avoid it', () => {
    const affinity = { podAntiAffinity: required('zone', 'web') };
    expect(count({}, [running('a1', 'db', {}, { affinity })])).toBe(16 + 4);
  });

  it('spreads up to the smallest zone plus the skew, counting running pods but not terminating ones', () => {
    const spec = { topologySpreadConstraints: [spreadBy('zone')] };
    expect(count(spec)).toBe(8 + 9);
    expect(count(spec, [running('b1', 'web')])).toBe(8 + 8);
    expect(count(spec, [running('b1', 'web', { deletionTimestamp: OBSERVED })])).toBe(8 + 9);
  });

  it('holds the minimum at zero with fewer domains than minDomains', () => {
    expect(count({ topologySpreadConstraints: [spreadBy('zone', { minDomains: 3 })] })).toBe(2);
  });

  it('lets a tainted zone cap the others unless nodeTaintsPolicy honours taints', () => {
    const nodes = [inZone('a', 'a'), node('b', {}, { labels: { zone: 'b' }, unschedulable: true })];
    const spread = (rest: object) =>
      template({ cpu: 1 }, { topologySpreadConstraints: [spreadBy('zone', rest)] });
    expect(fitOn(nodes, [], spread({})).replicas).toBe(1);
    expect(fitOn(nodes, [], spread({ nodeTaintsPolicy: 'Honor' })).replicas).toBe(4);
  });

  it("treats a Deployment's pod-template-hash as a new revision's", () => {
    const spec = { topologySpreadConstraints: [spreadBy('zone', { matchLabelKeys: ['pod-template-hash'] })] };
    expect(count(spec, [running('b1', 'web')])).toBe(8 + 9);
  });

  it('counts billions of replicas under two spread constraints', () => {
    const nodes = ['a', 'b', 'c', 'd'].map((name, index) =>
      node(name, { pods: '1G' }, { labels: { zone: `z${index % 2}` } }),
    );
    const spec = { topologySpreadConstraints: [spreadBy('zone'), spreadBy(HOST)] };
    expect(fitOn(nodes, [], template({}, spec)).replicas).toBe(4e9);
  });
});

it('gives the answers of the worked example in docs/architecture.md', () => {
  const gpu = node(
    'gpu',
    { cpu: '8' },
    { labels: { zone: 'b' }, taints: [{ key: 'gpu', effect: 'NoSchedule' }] },
  );
  const nodes = [inZone('a1', 'a'), inZone('a2', 'a'), inZone('b1', 'b', '2')];
  const pods = [pod('a2', { cpu: '1' }, { metadata: { labels: { app: 'web' } } })];
  const spreadOver = (...keys: string[]) =>
    template({ cpu: 1 }, { topologySpreadConstraints: keys.map((key) => spreadBy(key)) });
  expect(fitOn([...nodes, gpu], pods, spreadOver('zone'))).toMatchObject({
    replicas: 4,
    reasons: [
      "2 nodes: didn't match pod topology spread constraints on zone",
      '1 node: insufficient cpu',
      '1 node: untolerated taint gpu',
    ],
  });
  expect(fitOn(nodes, pods, spreadOver('zone', HOST))).toMatchObject({ replicas: 4, notEvaluated: [] });
});

it('gives no count where selectors would have to test too many pods, and one where they name values', () => {
  const pods = Array.from({ length: 32_000 }, (_, index) => running('a', `app-${index}`));
  const contents = contentsOf([node('a', { pods: '1M' }), node('b')], pods);
  const avoiding = (operator: string) => {
    const labelSelector = { matchExpressions: [{ key: 'app', operator, values: ['app-1', 'other'] }] };
    const terms = Array<object>(16).fill({ topologyKey: HOST, labelSelector });
    return prepared(
      template(
        {},
        { affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: terms } } },
      ),
    );
  };
  expect(fit(contents, avoiding('In')).replicas).toBe(110);
  const { replicas, reasons } = fit(contents, avoiding('NotIn'));
  expect([replicas, reasons]).toEqual([undefined, [expect.stringContaining('more than 500000 pod labels')]]);
});
