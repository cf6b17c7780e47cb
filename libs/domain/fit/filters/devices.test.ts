import { describe, expect, it } from 'vitest';
import {
  allocatedClaim,
  claim,
  claimingPod,
  claimSpec,
  claimTemplate,
  device,
  deviceClass,
  exactly,
  GPU,
  onNode,
  slice,
} from '../../../../test/builders/devices.js';
import { contentsOfDump, workloadIn } from '../../../../test/builders/dumps.js';
import { node } from '../../../../test/builders/objects.js';
import { observedList, template } from '../../../../test/builders/workloads.js';
import type { ClusterContents } from '../../cluster/cluster-contents.js';
import { admit } from '../admission/admit.js';
import { ClusterObjects } from '../admission/cluster-objects.js';
import { podInfoOf } from '../assume.js';
import { countReplicas } from '../counting/count.js';
import { Scratch } from '../feasible-nodes.js';
import { fit } from '../fit.js';
import { runFilters } from './filters.js';

const H100 = `device.attributes['${GPU}'].model == 'H100'`;
const gpus = (...models: string[]) =>
  models.map((model, at) => device(`gpu-${at}`, { model, numa: at >> 1 }));
const fourGpus = gpus('H100', 'A100', 'H100', 'A100');
const nodeOf = (...given: Parameters<typeof node>) => ({ kind: 'Node', ...node(...given) });

/** Nodes a and b, and the class of GPUs. Kinds with no object are reported as empty. */
async function cluster(...objects: object[]): Promise<ClusterContents> {
  const contents = await contentsOfDump([
    nodeOf('a'),
    nodeOf('b'),
    deviceClass(GPU, undefined, { extendedResourceName: 'example.com/gpu' }),
    ...objects,
  ]);
  const none = ['resourceSlices', 'resourceClaims', 'resourceClaimTemplates'] as const;
  return {
    ...contents,
    ...Object.fromEntries(none.map((name) => [name, contents[name] ?? observedList([])])),
    errors: {},
  };
}

const asking = (...spec: Parameters<typeof claimSpec>) => {
  const source = claimTemplate('asked', claimSpec(...spec));
  return [claimingPod([source]), source];
};
const podSetOf = (manifests: unknown, namespace?: string) => workloadIn(manifests, { namespace }).podSets[0]!;
const fitOf = (contents: ClusterContents, manifests: unknown) => fit(contents, podSetOf(manifests));
const exact = (replicas: number) => ({ replicas, notEvaluated: [] });
const flagged = (replicas: number, note: string) => ({
  replicas,
  notEvaluated: expect.arrayContaining([expect.stringContaining(note)]) as unknown,
});

describe('claims of each replica', async () => {
  const contents = await cluster(
    slice('a', fourGpus),
    slice('b', fourGpus),
    allocatedClaim('used', 'b', ['gpu-0']),
  );

  it.each<[string, number, ...Parameters<typeof claimSpec>]>([
    ['one device', 7, [exactly()]],
    ['two on one node', 3, [exactly({ count: 2 })]],
    ['a selector', 3, [exactly({}, H100)]],
    ['all, which have to be free', 1, [exactly({ allocationMode: 'All' }, H100)]],
    ['all of none', 0, [exactly({ allocationMode: 'All' }, 'false')]],
    ['the first available', 5, [[exactly({ count: 2 }, H100), exactly({ count: 1 }, `!(${H100})`)]]],
    ['a first request that takes what the second needs', 2, [exactly(), exactly({}, H100)]],
    ['the choosier request first', 3, [exactly({}, H100), exactly()]],
    ['matchAttribute', 3, [exactly({ count: 2 })], [{ matchAttribute: `${GPU}/numa` }]],
    [
      'matchAttribute across requests',
      0,
      [exactly({}, H100), exactly({}, H100)],
      [{ matchAttribute: `${GPU}/numa` }],
    ],
    [
      'matchAttribute on one request',
      1,
      [exactly({}, H100), exactly({}, H100)],
      [{ matchAttribute: `${GPU}/numa`, requests: ['r0'] }],
    ],
    ['an attribute that no device has', 0, [exactly()], [{ matchAttribute: 'other.io/numa' }]],
  ])('%s: %i', (_name, replicas, ...spec) => {
    expect(fitOf(contents, asking(...spec))).toMatchObject(exact(replicas));
  });

  it('gives the reason', () => {
    expect(fitOf(contents, asking([exactly()])).reasons).toEqual([
      '2 nodes: insufficient devices for claim c0',
    ]);
    expect(fitOf(contents, asking([exactly({ deviceClassName: 'tpu' })]))).toMatchObject({
      ...exact(0),
      reasons: ['DeviceClass tpu does not exist'],
    });
    expect(fitOf(contents, asking([exactly()])[0])).toMatchObject({
      ...exact(0),
      reasons: ['ResourceClaimTemplate asked is neither given nor in namespace default'],
    });
  });

  it('takes no device for admin access', async () => {
    expect(fitOf(contents, asking([exactly({ count: 4, adminAccess: true })]))).toMatchObject(
      flagged(220, 'admin-access'),
    );
    const watched = await cluster(
      slice('a', fourGpus),
      allocatedClaim('watch', 'a', ['gpu-0'], { adminAccess: true }),
    );
    expect(fitOf(watched, asking([exactly()]))).toMatchObject(exact(4));
  });

  it('binds nothing anywhere if a selector fails on one node', async () => {
    const mixed = await cluster(slice('a', fourGpus), slice('b', [device('bare')]));
    const answer = fitOf(mixed, asking([exactly({}, H100)]));
    expect(answer).toMatchObject(exact(0));
    expect(answer.reasons.join()).toMatch(
      /error on node b.*No such key: model|No such key: model.*error on node b/,
    );
    const later = await cluster(slice('a', fourGpus), slice('b', [...gpus('H100'), device('bare')]));
    expect(fitOf(later, asking([exactly({}, H100)]))).toMatchObject(flagged(1, 'more may bind'));
  });

  it('names a selector that it cannot evaluate', () => {
    expect(fitOf(contents, asking([exactly({}, "isURL('a')")]))).toMatchObject(flagged(7, 'isURL'));
  });

  it('gives up in good time on a search that has no end in sight, and says so', async () => {
    const many = Array.from({ length: 60 }, (_, at) => device(`gpu-${at}`, { at }));
    const overlapping = Array.from({ length: 20 }, (_, bit) =>
      exactly({}, `device.attributes['${GPU}'].at % ${bit + 3} != 0`),
    );
    const wide = await cluster(slice('a', many));
    expect(fitOf(wide, asking([...overlapping, exactly({}, 'false')]))).toMatchObject(
      flagged(0, 'stopped at its limit'),
    );
    expect(fitOf(wide, asking([exactly({ count: 20 }), exactly({}, 'false')]))).toMatchObject(exact(0));
  });
});

describe('pools', () => {
  const part = (name: string, devices: object[], pool: object) =>
    slice(name, devices, { nodeName: 'a', pool: { name: 'a', ...pool } });
  const [one, all] = [asking([exactly()]), asking([exactly({ allocationMode: 'All' })])];

  it('counts only the highest generation', async () => {
    expect(
      fitOf(await cluster(part('x', gpus('H100'), { generation: 2 }), part('y', fourGpus, {})), one),
    ).toMatchObject(exact(1));
  });

  it('takes some devices of an incomplete pool, but not all', async () => {
    const contents = await cluster(part('x', fourGpus, { resourceSliceCount: 2 }));
    expect([one, all].map((each) => fitOf(contents, each).replicas)).toEqual([4, 0]);
  });

  it('stops at a pool that lists a device twice', async () => {
    const twice = ['x', 'y'].map((name) => part(name, fourGpus, { resourceSliceCount: 2 }));
    expect(fitOf(await cluster(...twice, slice('b', fourGpus)), one)).toMatchObject(exact(0));
    const onB = allocatedClaim('shared', 'elsewhere', ['gpu-0'], { nodeSelector: onNode('b') });
    const own = claimTemplate('own', claimSpec([exactly()]));
    const both = workloadIn([claimingPod([onB, own]), own]).podSets[0]!;
    expect(fit(await cluster(...twice, slice('b', fourGpus), onB), both)).toMatchObject(exact(0));
  });

  it('counts a device once, however many nodes can use it', async () => {
    expect(fitOf(await cluster(slice('net', fourGpus, { allNodes: true })), one)).toMatchObject(exact(4));
    expect(fitOf(await cluster(slice('net', fourGpus, { nodeSelector: onNode('c') })), one)).toMatchObject(
      exact(0),
    );
    const own = [
      device('x', {}, { nodeName: 'a' }),
      device('y', {}, { nodeName: 'b' }),
      device('z', {}, { nodeName: 'b' }),
    ];
    const perDevice = await cluster(slice('each', own, { perDeviceNodeSelection: true }));
    expect(fitOf(perDevice, asking([exactly({ count: 2 })]))).toMatchObject(exact(1));
  });

  it('flags a count that depends on who gets a shared device', async () => {
    const contents = await cluster(
      slice('net', gpus('H100'), { allNodes: true }),
      slice('a', gpus('H100')),
      slice('b', gpus('H100')),
    );
    expect(fitOf(contents, asking([exactly({ count: 2 })]))).toMatchObject({
      replicas: 1,
      orderDependent: true,
    });
  });

  it.each([
    [{ consumesCounters: [{ counterSet: 'gpu-0' }] }, 1, 'consumesCounters'],
    [{ allowMultipleAllocations: true }, 1, 'allowMultipleAllocations'],
    [{ bindingConditions: ['attached'] }, 1, 'bindingConditions'],
    [{ taints: [{ key: 'hot', effect: 'NoSchedule' }] }, 0, 'taints'],
  ])('names %j on a device that is asked for', async (fields, replicas, note) => {
    const contents = await cluster(slice('a', [device('gpu-0', {}, fields)]));
    expect(fitOf(contents, one)).toMatchObject(flagged(replicas, note));
    expect(fitOf(contents, asking([exactly({}, 'false')]))).toMatchObject(exact(0));
  });
});

describe('a shared claim', () => {
  const shared = claim('shared', claimSpec([exactly()]));
  const pod = claimingPod([shared], { cpu: '1' });

  it('keeps the replicas with its devices, up to 256 consumers', async () => {
    const holding = (consumers: number, nodeSelector?: object) =>
      cluster(allocatedClaim('shared', 'a', ['gpu-0'], { consumers, nodeSelector }));
    expect(fitOf(await holding(1, onNode('a')), [pod, shared])).toMatchObject(exact(4));
    expect(fitOf(await holding(1), pod)).toMatchObject(exact(8));
    expect(fitOf(await holding(251), pod)).toMatchObject(exact(5));
    expect(fitOf(await holding(256), pod)).toMatchObject(exact(0));
  });

  it('is allocated for the first replica, which the others follow', async () => {
    const local = [slice('a', fourGpus), slice('b', fourGpus)];
    expect(fitOf(await cluster(...local), [pod, shared])).toMatchObject(exact(4));
    expect(fitOf(await cluster(slice('net', gpus('H100'), { allNodes: true })), [pod, shared])).toMatchObject(
      exact(8),
    );
    const uneven = await cluster(...local, nodeOf('c', { cpu: '6' }), slice('c', fourGpus));
    expect(fitOf(uneven, [pod, shared])).toMatchObject({ replicas: 6, orderDependent: true });
  });
});

describe('an extended resource', () => {
  const two = template({ 'example.com/gpu': '2' });

  it('comes from DRA on the nodes that do not list it', async () => {
    const contents = await cluster(
      slice('a', fourGpus),
      nodeOf('c', { 'example.com/gpu': '3' }),
      slice('c', fourGpus),
    );
    expect(fitOf(contents, two)).toMatchObject(exact(3));
    const initContainers = [{ name: 'init', resources: { limits: { 'example.com/gpu': '1' } } }];
    expect(fitOf(contents, template({ 'example.com/gpu': '2' }, { initContainers }))).toMatchObject(exact(2));
  });

  it('is doubted only where no node lists it and the classes are unknown', async () => {
    const apiEnablements = observedList([{ groupVersion: 'resource.k8s.io/v1', resources: [] }]);
    const withNode = async (resources = {}) => ({
      ...(await contentsOfDump([nodeOf('a', resources)])),
      apiEnablements,
    });
    expect(fitOf(await withNode({ 'example.com/gpu': '2' }), two)).toMatchObject(exact(1));
    expect(fitOf(await withNode(), two)).toMatchObject(flagged(0, 'DeviceClasses'));
    expect(fitOf(await contentsOfDump([nodeOf('a')]), two)).toMatchObject(exact(0));
  });
});

describe('what a cluster does not report', () => {
  const one = asking([exactly()]);
  const serving = async (groupVersion: string) => ({
    ...(await cluster()),
    deviceClasses: observedList([]),
    apiEnablements: observedList([{ groupVersion, resources: [] }]),
  });

  it('is named', async () => {
    const contents = await cluster(slice('a', fourGpus));
    expect(fitOf({ ...contents, resourceSlices: undefined }, one)).toMatchObject(
      flagged(220, 'ResourceSlices'),
    );
    expect(fitOf({ ...contents, deviceClasses: undefined }, one)).toMatchObject(flagged(220, 'DRA claim c0'));
    expect(fitOf({ ...contents, resourceClaims: undefined }, one)).toMatchObject(
      flagged(4, 'ResourceClaims'),
    );
    expect(fitOf({ ...contents, resourceClaimTemplates: undefined }, one)).toMatchObject(exact(4));
    expect(fitOf({ ...contents, resourceClaimTemplates: undefined }, one[0])).toMatchObject(
      flagged(220, 'ResourceClaimTemplates'),
    );
    expect(fitOf(await serving('resource.k8s.io/v1beta1'), one)).toMatchObject(
      flagged(220, 'does not serve'),
    );
    expect(fitOf(await serving('v1'), one)).toMatchObject(flagged(0, 'does not serve'));
  });
});

describe('a quota', () => {
  it.each([
    [`${GPU}.deviceclass.resource.k8s.io/devices`, asking([exactly({ count: 2 })]), 1],
    [`${GPU}.deviceclass.resource.k8s.io/devices`, asking([exactly({ allocationMode: 'All' })]), 0],
    ['count/resourceclaims.resource.k8s.io', asking([exactly()]), 3],
    ['requests.example.com/gpu', template({ 'example.com/gpu': '1' }), 3],
  ])('caps by %s', async (key, manifests, replicas) => {
    const status = { hard: { [key]: '4' }, used: { [key]: '1' } };
    const quota = { kind: 'ResourceQuota', metadata: { name: 'q', namespace: 'team' }, status };
    const answer = fit(await cluster(slice('a', fourGpus), quota), podSetOf(manifests, 'team'));
    expect(answer).toMatchObject({ replicas, reasons: [expect.stringContaining(key)] });
  });
});

describe('assumed pods', () => {
  function replicasBeside(contents: ClusterContents, assumed: [unknown, string, number][], asked: unknown) {
    const admitted = (manifests: unknown) => admit(podSetOf(manifests), new ClusterObjects(contents));
    const fork = contents.state!.value.fork();
    for (const [manifests, name, count] of assumed)
      fork.assume(podInfoOf(admitted(manifests)), fork.nodes.find(name)!, count);
    return countReplicas(runFilters(fork.fork(), admitted(asked), new Scratch())).replicas;
  }
  const [any, h100] = [asking([exactly()]), asking([exactly({}, H100)])];

  it('take devices from every pod set on the fork, and from none off it', async () => {
    const contents = await cluster(slice('a', fourGpus), slice('b', fourGpus));
    expect(replicasBeside(contents, [[h100, 'a', 2]], any)).toBe(6);
    expect(replicasBeside(contents, [[any, 'a', 1]], h100)).toBe(3);
    expect(
      replicasBeside(
        contents,
        [
          [any, 'a', 2],
          [h100, 'a', 2],
        ],
        any,
      ),
    ).toBe(4);
    expect(replicasBeside(contents, [[template({ 'example.com/gpu': '3' }), 'b', 1]], any)).toBe(5);
    expect(replicasBeside(contents, [], any)).toBe(8);
  });

  it('still cost when their node has too few devices for them', async () => {
    expect(
      replicasBeside(await cluster(slice('a', fourGpus), slice('b', fourGpus)), [[any, 'a', 6]], any),
    ).toBe(2);
  });

  it('take shared devices, and what a node lists of an extended resource', async () => {
    expect(
      replicasBeside(await cluster(slice('net', fourGpus, { allNodes: true })), [[any, 'a', 3]], any),
    ).toBe(1);
    const one = template({ 'example.com/gpu': '1' });
    expect(
      replicasBeside(
        await cluster(nodeOf('c', { 'example.com/gpu': '3' }), slice('a', gpus('H100'))),
        [[one, 'c', 2]],
        one,
      ),
    ).toBe(2);
  });

  it('allocate a shared claim once, and so settle where its other pods go', async () => {
    const shared = claim('shared', claimSpec([exactly({ count: 3 })]));
    const pod = [claimingPod([shared], { cpu: '1' }), shared];
    const contents = await cluster(slice('a', fourGpus), slice('b', fourGpus));
    expect(replicasBeside(contents, [[pod, 'b', 3]], pod)).toBe(1);
    expect(replicasBeside(contents, [[pod, 'b', 3]], any)).toBe(5);
  });

  it('include those of reservations', async () => {
    const reserved = [{ podSet: podSetOf(h100), count: 3 }];
    expect(
      fit(await cluster(slice('a', fourGpus), slice('b', fourGpus)), podSetOf(any), { reserved }).replicas,
    ).toBe(5);
  });
});
