import { describe, expect, it } from 'vitest';
import { contentsOfDump, workloadIn } from '../../../test/builders/dumps.js';
import { node } from '../../../test/builders/objects.js';
import * as storage from '../../../test/builders/storage.js';
import {
  boundPair,
  claim,
  claimSpec,
  HOST,
  near,
  ofDriver,
  podWith,
  statefulSet,
  STATIC,
  storageClass,
  using,
  volume,
  ZONE,
} from '../../../test/builders/storage.js';
import { observedList } from '../../../test/builders/workloads.js';
import type { ClusterContents } from '../cluster/cluster-contents.js';
import type { ClusterState } from '../cluster/cluster-state.js';
import { admit } from './admission/admit.js';
import { ClusterObjects } from './admission/cluster-objects.js';
import { podInfoOf } from './assume.js';
import { countReplicas } from './counting/count.js';
import { Scratch } from './feasible-nodes.js';
import { runFilters } from './filters/filters.js';
import { fit } from './fit.js';

const NS = 'shop';

/** Three nodes of 10 pods, in two zones, that attach 4 volumes each. */
async function cluster(...objects: object[]): Promise<ClusterContents> {
  const nodes = ['a1', 'a2', 'b1'].flatMap((name) => [
    { kind: 'Node', ...node(name, { pods: '10' }, { labels: { [ZONE]: name[0]! } }) },
    storage.csiNode(name, 4),
  ]);
  const classes = [storageClass('standard', {}, storage.DEFAULT), storageClass('local', STATIC)];
  const contents = await contentsOfDump([
    { kind: 'Namespace', metadata: { name: NS } },
    ...nodes,
    ...classes,
    ...objects,
  ]);
  contents.persistentVolumes ??= observedList([]);
  contents.persistentVolumeClaims ??= observedList([]);
  return contents;
}

const podSetOf = (...manifests: object[]) => workloadIn(manifests).podSets[0]!;
const own = (...claims: object[]) => statefulSet(NS, claims);
const sharing = (name: string, ...claims: object[]) => statefulSet(NS, claims, { volumes: [using(name)] });
const answer = async (objects: object[], ...manifests: object[]) =>
  fit(await cluster(...objects), podSetOf(...manifests));
const exactly = (replicas: number, reason?: string) => ({
  replicas,
  notEvaluated: [],
  ...(reason && { reasons: expect.arrayContaining([expect.stringContaining(reason)]) as unknown }),
});
const naming = (replicas: number, ...notes: string[]) => ({
  replicas,
  notEvaluated: notes.map((note) => expect.stringContaining(note) as unknown),
});
const local = (name: string, size: string, spec: object) =>
  volume(name, size, { storageClassName: 'local', ...spec });
const MANY = { accessModes: ['ReadWriteMany'] };

describe('a claim that the replicas share', () => {
  it.each([
    ['node affinity', near(ZONE, 'a'), {}, 20],
    ['zone label', {}, { [ZONE]: 'b__c' }, 10],
    ['beta zone label', {}, { 'failure-domain.beta.kubernetes.io/zone': 'a' }, 20],
  ])("keeps them to its volume's %s", async (_what, spec, labels, replicas) => {
    expect(await answer(boundPair(NS, 'x', 'ReadWriteMany', spec, labels), sharing('x'))).toMatchObject(
      exactly(replicas),
    );
  });

  it('serves one pod if it is ReadWriteOncePod, and none while another has it', async () => {
    const pair = boundPair(NS, 'x', 'ReadWriteOncePod');
    const holder = (nodeName?: string) => podWith(NS, 'holder', nodeName, [using('x')]);
    expect(await answer([...pair, holder()], sharing('x'))).toMatchObject(exactly(1, 'ReadWriteOncePod'));
    expect(await answer([...pair, holder('b1')], sharing('x'))).toMatchObject(
      exactly(0, 'another pod uses it'),
    );
  });

  it('counts as the scheduler does if it is ReadWriteOnce, and says so unless they are on one node', async () => {
    expect(await answer(boundPair(NS, 'x', 'ReadWriteOnce'), sharing('x'))).toMatchObject(
      naming(30, 'ReadWriteOnce'),
    );
    expect(await answer(boundPair(NS, 'x', 'ReadWriteOnce', near(HOST, 'a1')), sharing('x'))).toMatchObject(
      exactly(10),
    );
  });

  const [bound, its] = boundPair(NS, 'x', 'ReadWriteMany') as [object, ReturnType<typeof claim>];
  it.each([
    ['does not exist in namespace shop', []],
    ['shop-x, which does not exist', [its]],
    [
      'is being deleted',
      [bound, { ...its, metadata: { ...its.metadata, deletionTimestamp: '2026-01-01T00:00:00Z' } }],
    ],
    ['has lost its volume', [{ ...its, status: { phase: 'Lost' } }]],
    [
      'is not bound',
      [storageClass('now', { volumeBindingMode: 'Immediate' }), claim(NS, 'x', claimSpec('now'))],
    ],
  ])('gives 0 if it %s', async (reason, objects) => {
    expect(await answer(objects, sharing('x'))).toMatchObject(exactly(0, reason));
  });

  it('is not taken for missing when the workload names no namespace and another has it', async () => {
    const workload = statefulSet(undefined, [], { volumes: [using('x')] });
    expect(await answer([bound, its], workload)).toMatchObject(naming(30, 'names no namespace'));
    expect(await answer([], workload)).toMatchObject(exactly(0, 'does not exist'));
  });

  it('is made in the zone of the first replica, or of the node already selected for it', async () => {
    const spec = claimSpec('standard', '1Gi', MANY);
    expect(await answer([], sharing('x'), claim(NS, 'x', spec))).toMatchObject({
      replicas: 20,
      orderDependent: true,
    });
    const selected = claim(NS, 'x', spec, { annotations: { 'volume.kubernetes.io/selected-node': 'b1' } });
    expect(await answer([selected], sharing('x'))).toMatchObject(exactly(10));
  });

  it("stays on the first replica's node when its provisioner is no CSI driver", async () => {
    const given = [
      storageClass('path', { provisioner: 'example.com/path' }),
      claim(NS, 'x', claimSpec('path')),
    ];
    expect(await answer([], sharing('x'), ...given)).toMatchObject(
      naming(10, "first replica's node", 'order'),
    );
  });

  it("takes a volume that is given beside it, and yields to the cluster's claim of its name", async () => {
    const given = [
      claim(NS, 'x', claimSpec('manual', '1Gi', MANY)),
      volume('v', '1Gi', { storageClassName: 'manual', ...MANY, ...near(ZONE, 'b') }),
    ];
    expect(await answer([], sharing('x'), ...given)).toMatchObject(exactly(10));
    expect(await answer([bound, its], sharing('x'), ...given)).toMatchObject(exactly(30));
  });
});

describe("each replica's own claims", () => {
  it('get the newest default class', async () => {
    const newer = storageClass('newer', storage.inZones('b'), {
      ...storage.DEFAULT,
      creationTimestamp: '2026-01-01T00:00:00Z',
    });
    expect(await answer([], own(claimSpec(undefined)))).toMatchObject(exactly(12, 'attach limit'));
    expect(await answer([newer], own(claimSpec(undefined)))).toMatchObject(exactly(4, 'allowed topologies'));
  });

  it.each([
    [claimSpec('absent'), 'StorageClass absent does not exist'],
    [claimSpec(''), 'it has no StorageClass'],
    [claimSpec('local'), 'provisions none'],
    [claimSpec('standard', '1Gi', { selector: { matchLabels: { a: 'b' } } }), 'with a selector'],
    [claimSpec('standard', '0'), 'must request storage'],
    [claimSpec('standard', '1Gi', { accessModes: [] }), 'must have accessModes'],
  ])('give 0 for %j', async (spec, reason) => {
    expect(await answer([], own(spec))).toMatchObject(exactly(0, reason));
  });

  it('take only the free volumes that suit them', async () => {
    const onA1 = near(HOST, 'a1');
    const labelled = (each: ReturnType<typeof local>) => ({
      ...each,
      metadata: { ...each.metadata, labels: { tier: 'fast' } },
    });
    const unsuited = [
      local('small', '9Gi', onA1),
      local('block', '10Gi', { ...onA1, volumeMode: 'Block' }),
      local('read-only', '10Gi', { ...onA1, accessModes: ['ReadOnlyMany'] }),
      local('gold', '10Gi', { ...onA1, volumeAttributesClassName: 'gold' }),
      local('set-aside', '10Gi', { ...onA1, claimRef: { namespace: NS, name: 'other' } }),
      local('elsewhere', '10Gi', near(HOST, 'gone')),
      { ...local('released', '10Gi', onA1), status: { phase: 'Released' } },
    ];
    const volumes = [
      ...[...unsuited, local('good', '10Gi', onA1)].map(labelled),
      local('slow', '10Gi', onA1),
    ];
    const spec = claimSpec('local', '10Gi', { selector: { matchLabels: { tier: 'fast' } } });
    expect(await answer(volumes, own(spec))).toMatchObject(exactly(1, 'available persistent volumes'));
  });

  it("share a zone's volumes among its nodes, the smallest first", async () => {
    const volumes = [20, 60, 70, 80, 10].map((size, index) =>
      local(`v${index}`, `${size}Gi`, near(ZONE, index < 4 ? 'a' : 'b')),
    );
    expect(await answer(volumes, own(claimSpec('local', '50Gi'), claimSpec('local', '10Gi')))).toMatchObject(
      exactly(2),
    );
  });

  it('depend on the order where nodes reach overlapping volumes', async () => {
    const volumes = [local('anywhere', '10Gi', {}), local('here', '20Gi', near(HOST, 'b1'))];
    expect(await answer(volumes, own(claimSpec('local')))).toMatchObject({
      replicas: 2,
      orderDependent: true,
    });
  });

  it("use the volumes that are kept for a StatefulSet's ordinals, but for those of running pods", async () => {
    const objects = [
      ...['data0-web-0', 'data0-web-1'].flatMap((name) =>
        boundPair(NS, name, 'ReadWriteOnce', near(HOST, 'a1')),
      ),
      podWith(NS, 'web-0', 'a1', [using('data0-web-0')]),
      local('awaiting', '10Gi', { ...near(HOST, 'b1'), claimRef: { namespace: NS, name: 'data0-web-2' } }),
    ];
    expect(await answer(objects, own(claimSpec('local')))).toMatchObject(naming(2, '2 volumes already kept'));
  });

  it('are named if they are provisioned in a zone before the pod has a node', async () => {
    const classes = [
      storageClass('zonal', { volumeBindingMode: 'Immediate' }),
      storageClass('nfs', { volumeBindingMode: undefined, provisioner: 'example.com/nfs' }),
    ];
    expect(await answer(classes, own(claimSpec('zonal')))).toMatchObject(
      naming(12, 'before the pod has a node'),
    );
    expect(await answer(classes, own(claimSpec('nfs')))).toMatchObject(exactly(30));
  });

  it('need published capacity where the driver asks for that', async () => {
    const objects = [
      storage.trackingDriver(storage.DRIVER),
      storage.capacity(NS, 'standard', 'b', { capacity: '50Gi' }),
    ];
    expect(await answer(objects, own(claimSpec('standard')))).toMatchObject(exactly(4, 'free capacity'));
    expect(await answer(objects, own(claimSpec('standard', '20Gi')))).toMatchObject(
      naming(4, 'perhaps not for all'),
    );
    expect(await answer(objects, own(claimSpec('standard', '60Gi')))).toMatchObject(exactly(0));
    expect(await answer(objects.slice(0, 1), own(claimSpec('standard')))).toMatchObject(
      naming(12, 'CSIStorageCapacities'),
    );
    expect(await answer(objects.slice(1), own(claimSpec('standard')))).toMatchObject(
      naming(12, 'CSIDrivers'),
    );
  });

  it('have their unread fields named', async () => {
    const spec = claimSpec(undefined, '1Gi', { storageClass: 'local', dataSource: { name: 'snapshot' } });
    expect(await answer([], own(spec))).toMatchObject(naming(12, 'storageClass, dataSource'));
  });
});

describe('attach limits', () => {
  const disks = (...names: string[]) =>
    names.flatMap((name) => boundPair(NS, name, 'ReadWriteMany', ofDriver(name[0]!)));

  it('count each volume on a node once, whether pods or a VolumeAttachment hold it', async () => {
    const objects = [
      ...disks('x', 'x-again', 'y', 'p-scratch'),
      podWith(NS, 'p', 'a1', [using('x'), storage.ephemeral('scratch', {})]),
      podWith(NS, 'q', 'a1', [using('x-again')]),
      storage.attachment('shop-x', 'a1'),
      storage.attachment('shop-y', 'a1'),
    ];
    expect(await answer(objects, own(claimSpec('standard')))).toMatchObject(exactly(1 + 4 + 4));
    expect(await answer(objects, sharing('x', claimSpec('standard')))).toMatchObject(exactly(1 + 3 + 3));
  });

  it("count a nominated pod's volumes on its node", async () => {
    const nominated = { ...podWith(NS, 'p', undefined, [using('x')]), status: { nominatedNodeName: 'a1' } };
    expect(await answer([...disks('x'), nominated], own(claimSpec('standard')))).toMatchObject(
      naming(11, 'PriorityClasses', 'nominated'),
    );
  });

  it('follow the cluster as it changes', async () => {
    const contents = await cluster(...disks('x'), podWith(NS, 'p', 'a1', [using('x')]));
    const podSet = podSetOf(own(claimSpec('standard')));
    expect(fit(contents, podSet).replicas).toBe(11);
    contents.persistentVolumes!.value.set('shop-x', { metadata: { name: 'shop-x' } });
    expect(fit(contents, podSet).replicas).toBe(12);
  });

  it('name the nodes that lack the driver', async () => {
    expect(
      await answer([{ kind: 'Node', ...node('bare', { pods: '5' }) }], own(claimSpec('standard'))),
    ).toMatchObject(naming(17, '1 node without the driver'));
  });
});

describe("a namespace's rules for claims", () => {
  const quota = (key: string, hard: string, used: string) => ({
    kind: 'ResourceQuota',
    metadata: { name: 'storage', namespace: NS },
    status: { hard: { [key]: hard }, used: { [key]: used } },
  });
  const manifests = [sharing('x', claimSpec(undefined)), claim(NS, 'x', claimSpec('standard', '15Gi', MANY))];

  it.each([
    ['requests.storage', '60Gi', '10Gi', 3],
    ['requests.storage', '20Gi', '10Gi', 0],
    ['count/persistentvolumeclaims', '4', '1', 2],
    ['standard.storageclass.storage.k8s.io/persistentvolumeclaims', '2', '0', 1],
    ['local.storageclass.storage.k8s.io/requests.storage', '0', '0', 6],
  ])('cap the replicas by %s', async (key, hard, used, replicas) => {
    expect((await answer([quota(key, hard, used)], ...manifests)).replicas).toBe(replicas);
  });

  it('charge reserved replicas too', async () => {
    const reserved = [{ podSet: podSetOf(own(claimSpec('standard', '20Gi'))), count: 2 }];
    const contents = await cluster(quota('requests.storage', '70Gi', '0'));
    expect(fit(contents, podSetOf(own(claimSpec('standard'))), { reserved }).replicas).toBe(3);
  });

  it("charge a reserved pod's claims once while it is pending", async () => {
    const reserved = [{ podSet: podSetOf(own(claimSpec('standard', '20Gi'))), count: 2, pending: 1 }];
    const contents = await cluster(quota('requests.storage', '70Gi', '20Gi'));
    expect(fit(contents, podSetOf(own(claimSpec('standard'))), { reserved }).replicas).toBe(3);
  });

  it("charge nothing for a StatefulSet's claims that are left from before", async () => {
    const set = own(claimSpec('standard'));
    const prefix = `${set.spec.volumeClaimTemplates[0]!.metadata.name}-${set.metadata.name}-`;
    const left = [0, 1, 3].map((ordinal) => claim(NS, prefix + ordinal, claimSpec('standard')));
    expect((await answer([quota('persistentvolumeclaims', '3', '3'), ...left], set)).replicas).toBe(2);
  });

  it('name a used-up count of objects, which may be of the workload itself', async () => {
    const notesAt = async (used: string) =>
      (await answer([quota('count/statefulsets.apps', '2', used)], own())).notEvaluated;
    expect([await notesAt('1'), await notesAt('2')]).toEqual([
      [],
      [expect.stringContaining('no more statefulsets.apps')],
    ]);
  });

  it('say that pending reserved pods may have their volumes already', async () => {
    const early = storageClass('early', { ...STATIC, volumeBindingMode: 'Immediate' });
    const contents = await cluster(early, volume('v', '10Gi', { storageClassName: 'early' }));
    const podSet = podSetOf(
      statefulSet(NS, [], { volumes: [storage.ephemeral('data', claimSpec('early'))] }),
    );
    const notesWith = (pending: number) =>
      fit(contents, podSet, { reserved: [{ podSet, count: 1, pending }] }).notEvaluated;
    expect([0, 1].map(notesWith)).toEqual([[], [expect.stringContaining('their volumes already')]]);
  });

  it('refuse a size outside a LimitRange', async () => {
    const limits = [{ type: 'PersistentVolumeClaim', max: { storage: '12Gi' } }];
    const range = { kind: 'LimitRange', metadata: { name: 'sizes', namespace: NS }, spec: { limits } };
    expect(await answer([range], ...manifests)).toMatchObject({
      replicas: 0,
      reasons: [expect.stringContaining('above the maximum')],
    });
  });
});

describe('what a cluster has not reported', () => {
  it.each([
    ['storageClasses', own(claimSpec(undefined)), 30, 'StorageClasses'],
    ['persistentVolumes', own(claimSpec('local')), 30, 'PersistentVolumes'],
    ['persistentVolumeClaims', sharing('x'), 30, 'PersistentVolumeClaims'],
    ['csiNodes', own(claimSpec('standard')), 30, 'CSINodes'],
  ])('is named, and limits nothing: %s', async (section, workload, replicas, note) => {
    expect(fit({ ...(await cluster()), [section]: undefined }, podSetOf(workload))).toMatchObject(
      naming(replicas, note),
    );
  });

  it("includes running pods' claims, and a failure of a kind that is otherwise passed over", async () => {
    const contents = await cluster();
    contents.state!.value.pods.claims.areReported = false;
    contents.errors = {
      volumeAttachments: { reason: 'Forbidden', message: 'no' },
      csiDrivers: { reason: 'NotReported', message: 'none' },
    };
    expect(fit(contents, podSetOf(own(claimSpec('standard'))))).toMatchObject(
      naming(12, 'VolumeAttachments', "running pods' volumes"),
    );
  });
});

describe('a fork', () => {
  async function forkOf(...objects: object[]) {
    const contents = await cluster(...objects);
    const real = contents.state!.value;
    const fork = real.fork();
    const admitted = (manifests: object[]) => admit(podSetOf(...manifests), new ClusterObjects(contents));
    const countIn =
      (state: ClusterState) =>
      (...manifests: object[]) =>
        countReplicas(runFilters(state, admitted(manifests), new Scratch())).replicas;
    return {
      fork,
      count: countIn(fork),
      countReal: countIn(real),
      assume: (nodeName: string, count: number, ...manifests: object[]) =>
        fork.assume(podInfoOf(admitted(manifests)), fork.slotFor(nodeName), count),
    };
  }

  it("has assumed pods' attach slots taken", async () => {
    const { assume, count, countReal } = await forkOf(...boundPair(NS, 'x', 'ReadWriteMany', ofDriver('x')));
    assume('a1', 2, sharing('x', claimSpec('standard')));
    assume('a2', 1, own(claimSpec('standard'), claimSpec('standard')));
    expect([count, countReal].map((each) => each(own(claimSpec('standard'))))).toEqual([1 + 2 + 4, 12]);
    expect(count(sharing('x', claimSpec('standard')))).toBe(1 + 1 + 3);
  });

  it('has their free volumes taken', async () => {
    const { assume, count } = await forkOf(
      ...[10, 20, 30].map((size) => local(`v${size}`, `${size}Gi`, near(ZONE, 'a'))),
    );
    assume('a2', 2, own(claimSpec('local', '15Gi')));
    expect(['5Gi', '15Gi'].map((size) => count(own(claimSpec('local', size))))).toEqual([1, 0]);
  });

  it('has their ReadWriteOncePod claims taken, and their shared claims placed', async () => {
    const { assume, count } = await forkOf(...boundPair(NS, 'x', 'ReadWriteOncePod'));
    const waiting = [sharing('y'), claim(NS, 'y', claimSpec('standard', '1Gi', MANY))];
    assume('a1', 1, sharing('x'));
    assume('b1', 1, ...waiting);
    expect([count(sharing('x')), count(...waiting)]).toEqual([0, 9]);
  });

  it('has the claims and attach slots of a removed pod free', async () => {
    const objects = ['x', 'y'].flatMap((name) => [
      ...boundPair(NS, name, 'ReadWriteOncePod', ofDriver(name)),
      podWith(NS, name, 'a1', [using(name)]),
    ]);
    const { fork, count, countReal } = await forkOf(...objects);
    const both = (each: typeof count) => [each(sharing('x')), each(own(claimSpec('standard')))];
    expect(both(count)).toEqual([0, 10]);
    fork.removePod(fork.pods.all()[0]!.pod, fork.slotFor('a1'));
    expect([both(count), both(countReal)]).toEqual([
      [1, 11],
      [0, 10],
    ]);
    expect(count(statefulSet(NS, [], { volumes: [using('x')], nodeSelector: { [ZONE]: 'b' } }))).toBe(0);
  });
});
