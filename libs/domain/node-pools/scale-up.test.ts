import { describe, expect, it } from 'vitest';
import { node, podOf, times } from '../../../test/builders/objects.js';
import {
  contentsOf,
  observedList,
  prepared,
  reportedContents,
  template,
} from '../../../test/builders/workloads.js';
import { HOST, ZONE } from '../../../test/builders/zoned-cluster.js';
import type { ClusterContents } from '../cluster/cluster-contents.js';
import type { AutoscalerGroup, KarpenterPool } from '../kubernetes/autoscaler-objects.js';
import type { Labels, Pod } from '../kubernetes/objects.js';
import { poolsOf } from './cluster-pools.js';
import { fitInContext } from './fit-in-context.js';
import { holdWithScaleUp } from './hold-with-scale-up.js';

const member = (name: string, labels: Labels = {}, options = {}) =>
  node(name, {}, { labels: { pool: 'a', 'karpenter.sh/nodepool': 'a', ...labels }, ...options });
const declared = (maxNodes: number, template?: object) => ({
  declaredPools: [{ name: 'a', nodeSelector: { pool: 'a' }, maxNodes, template }],
});
const karpenter = (pool: Omit<KarpenterPool, 'metadata'>) => ({
  nodePools: observedList([{ metadata: { name: 'a' }, ...pool }]),
});
const autoscaler = (...nodeGroups: AutoscalerGroup[]) => ({
  autoscalerStatus: observedList([{ metadata: { name: 'status' }, nodeGroups }]),
});
/** One node of 4 CPU, of which a DaemonSet takes 1 and an application 2. */
const oneNode = (rest: Partial<ClusterContents>, more: Pod[] = []) =>
  reportedContents(
    [member('a-1')],
    [podOf('DaemonSet/logs', 'a-1', { cpu: '1' }), podOf('ReplicaSet/old', 'a-1', { cpu: '2' }), ...more],
    rest,
  );
const scaled = (contents: ClusterContents, manifest: object = template({ cpu: '1' })) =>
  fitInContext(contents, { podSets: [prepared(manifest)] }, { include: ['scaleUp'] });
const notes = ({ notEvaluated }: { notEvaluated: string[] }) => notEvaluated.join('\n');

describe('a new node', () => {
  it('is a copy of a sibling with its DaemonSet and mirror pods, and the answer says that the cloud may refuse', () => {
    const answer = scaled(
      oneNode(declared(3), [podOf('Node/', 'a-1', { cpu: '500m' })]),
      template({ cpu: '500m' }),
    );
    expect(answer).toMatchObject({
      replicas: 1,
      withScaleUp: { replicas: 11, pools: [{ name: 'a', nodes: 2 }] },
    });
    expect(notes(answer)).toContain('the cloud may refuse');
  });

  it('is no copy of a node that is cordoned, unready or leaving, and lacks passing taints', () => {
    const tainted = (key: string) => ({ taints: [{ key, effect: 'NoSchedule' }] });
    const unfit = [
      member('a-1', {}, { ready: false }),
      member('a-2', {}, { unschedulable: true }),
      member('a-3', {}, tainted('ToBeDeletedByClusterAutoscaler')),
    ];
    expect(scaled(reportedContents(unfit, [], declared(5))).withScaleUp).toMatchObject({
      unknownPools: ['a'],
    });
    const pressed = member('a-4', {}, tainted('node.kubernetes.io/disk-pressure'));
    expect(scaled(reportedContents([...unfit, pressed], [], declared(5))).withScaleUp?.replicas).toBe(4);
  });

  it('comes from the template while the pool is empty, with the DaemonSets that would run on it', () => {
    const pods = [
      podOf('DaemonSet/all', 'x', { cpu: '1' }),
      podOf('DaemonSet/only-x', 'x', { cpu: '3' }, { nodeSelector: { [HOST]: 'x' } }),
    ];
    const contents = reportedContents(
      [node('x')],
      pods,
      declared(2, { status: { allocatable: { cpu: '8' } } }),
    );
    expect(scaled(contents).withScaleUp?.replicas).toBe(14);
    expect(notes(scaled(contents, template({ memory: '1Gi' })))).toContain('does not say how much memory');
  });

  it('has its own hostname, and the attach limit of its sibling', () => {
    const term = { topologyKey: HOST, labelSelector: { matchLabels: { app: 'web' } } };
    const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } };
    expect(scaled(oneNode(declared(4)), template({ cpu: '100m' }, { affinity })).withScaleUp?.replicas).toBe(
      4,
    );

    const storage = {
      csiNodes: observedList([
        { metadata: { name: 'a-1' }, spec: { drivers: [{ name: 'disk', allocatable: { count: 2 } }] } },
      ]),
      storageClasses: observedList([
        { metadata: { name: 'ssd' }, provisioner: 'disk', volumeBindingMode: 'WaitForFirstConsumer' },
      ]),
    };
    const spec = {
      storageClassName: 'ssd',
      accessModes: ['ReadWriteOnce'],
      resources: { requests: { storage: '1Gi' } },
    };
    const volumes = [{ name: 'data', ephemeral: { volumeClaimTemplate: { spec } } }];
    expect(
      scaled(oneNode({ ...declared(4), ...storage }), template({ cpu: '100m' }, { volumes })).withScaleUp
        ?.replicas,
    ).toBe(8);
  });

  it('is added only as far as a quota or a spread lets pods use it', () => {
    const quota = {
      metadata: { name: 'q', namespace: 'default' },
      status: { hard: { pods: '8' }, used: { pods: '0' } },
    };
    const contents = oneNode({ ...declared(100), resourceQuotas: observedList([quota]) });
    expect(scaled(contents, template({ cpu: '1' }, {}, { namespace: 'default' })).withScaleUp).toMatchObject({
      replicas: 8,
      pools: [{ nodes: 3 }],
    });

    const nodes = [member('a-1', { [ZONE]: 'x' }), node('fixed', {}, { labels: { [ZONE]: 'y' } })];
    const topologySpreadConstraints = [
      { topologyKey: ZONE, maxSkew: 1, labelSelector: { matchLabels: { app: 'web' } } },
    ];
    expect(
      scaled(
        reportedContents(nodes, [], declared(100)),
        template({ cpu: '1' }, { topologySpreadConstraints }),
      ).withScaleUp,
    ).toMatchObject({ replicas: 9, pools: [{ nodes: 1 }] });
  });

  it('gets the DaemonSet whose pod finds no room on the sibling', () => {
    const conditions = [{ type: 'PodScheduled', reason: 'Unschedulable', message: 'Insufficient cpu' }];
    const waiting = { ...podOf('DaemonSet/metrics', undefined, { cpu: '2' }), status: { conditions } };
    expect(scaled(oneNode(declared(3), [waiting])).withScaleUp?.replicas).toBe(3);
  });

  it('is not guessed where the pods use a label that the template lacks, or that the nodes differ in', () => {
    const empty = reportedContents([], [], declared(2, { status: { allocatable: { cpu: '8' } } }));
    expect(notes(scaled(empty, template({ cpu: '1' }, { nodeSelector: { [ZONE]: 'x' } })))).toContain(
      `its template has no label ${ZONE}`,
    );
    const mixed = reportedContents(
      [member('a-1', { disk: 'ssd' }), member('a-2', { disk: 'hdd' })],
      [],
      declared(6),
    );
    for (const disk of ['ssd', 'hdd'])
      expect(scaled(mixed, template({ cpu: '1' }, { nodeSelector: { disk } })).withScaleUp).toMatchObject({
        replicas: 4,
        unknownPools: ['a'],
      });
  });

  it('holds whole copies of a gang', () => {
    const podSets = [prepared(template({ cpu: '1' })), prepared(template({ cpu: '3' }), 2)];
    expect(fitInContext(oneNode(declared(6)), { podSets }, { include: ['scaleUp'] })).toMatchObject({
      copies: 0,
      withScaleUp: { copies: 2, pools: [{ nodes: 5 }] },
    });
  });

  it.each([
    [4, 3],
    [5, 2],
    [12, 1],
    [13, 0],
  ])('comes in one zone if a gang of %i needs that', (count, copies) => {
    const names = ['x', 'y', 'z'];
    const contents = reportedContents(
      names.map((name) => member(name, { [ZONE]: name })),
      names.map((name) => podOf('Job/old', name, { cpu: '4' })),
      declared(15),
    );
    const workload = {
      podSets: [prepared(template({ cpu: '4' }), count)],
      together: [{ podSets: [0], within: { label: ZONE } }],
    };
    const { withScaleUp } = fitInContext(contents, workload, { include: ['scaleUp'] });
    expect([withScaleUp?.copies, withScaleUp?.pools[0]?.nodes ?? 0]).toEqual([copies, copies * count]);
  });

  it('is unknown while the live one does not list the devices of the template', () => {
    const pool = declared(4, { status: { allocatable: { cpu: '4', 'nvidia.com/gpu': '8' } } });
    const answer = scaled(reportedContents([member('a-1')], [], pool), template({ 'nvidia.com/gpu': '8' }));
    expect([answer.withScaleUp?.unknownPools, notes(answer)]).toEqual([
      ['a'],
      expect.stringContaining('do not list nvidia.com/gpu yet'),
    ]);
  });

  it("gets the DaemonSet that its pool's new label attracts", () => {
    const nodeSelector = { team: 'new' };
    const contents = reportedContents(
      [member('a-1', { team: 'old' }), node('x', {}, { labels: nodeSelector })],
      [podOf('DaemonSet/logs', 'x', { cpu: '3' }, { nodeSelector })],
      karpenter({ spec: { limits: { cpu: '8' }, template: { metadata: { labels: nodeSelector } } } }),
    );
    expect(scaled(contents, template({ cpu: '1' }, { nodeSelector })).withScaleUp?.replicas).toBe(2);
  });

  it('that is still starting is named, also in a pool at its limit', () => {
    const startupTaints = [{ key: 'cni', effect: 'NoSchedule' }];
    const pool = karpenter({ spec: { limits: { cpu: '4' }, template: { spec: { startupTaints } } } });
    expect(
      notes(scaled(reportedContents([member('a-1', {}, { taints: startupTaints })], [], pool))),
    ).toContain('the room on 1 node that may still be starting is not counted');
  });
});

describe('pending pods', () => {
  const pending = (count: number, spec = {}) =>
    times(count, podOf('Job/batch', undefined, { cpu: '3' }, spec));

  it('take new nodes first, and are said to be waiting', () => {
    expect(scaled(oneNode(declared(4), pending(2)))).toMatchObject({
      replicas: 1,
      waiting: { pods: 2, requests: { cpu: '6000m' } },
      withScaleUp: { replicas: 4, pools: [{ nodes: 3 }] },
    });
  });

  it('do so too if the node that they were nominated to has gone', () => {
    const nominated = pending(1).map((pod) => ({ ...pod, status: { nominatedNodeName: 'gone' } }));
    expect(scaled(oneNode(declared(2), nominated))).toMatchObject({
      waiting: { pods: 1 },
      withScaleUp: { replicas: 1 },
    });
  });

  it('take the new node that their volume needs', () => {
    const nodeAffinity = {
      required: {
        nodeSelectorTerms: [{ matchExpressions: [{ key: ZONE, operator: 'In' as const, values: ['y'] }] }],
      },
    };
    const volumes = [{ persistentVolumeClaim: { claimName: 'data' } }];
    const contents = reportedContents(
      [node('free', {}, { labels: { [ZONE]: 'x' } }), member('a-1', { [ZONE]: 'y' })],
      [podOf('Job/old', 'a-1', { cpu: '4' }), ...pending(1, { volumes })],
      {
        ...declared(2),
        persistentVolumes: observedList([{ metadata: { name: 'disk' }, spec: { nodeAffinity } }]),
        persistentVolumeClaims: observedList([
          { metadata: { namespace: 'default', name: 'data' }, spec: { volumeName: 'disk' } },
        ]),
      },
    );
    expect(
      scaled(contents, template({ cpu: '1' }, { nodeSelector: { [ZONE]: 'y' } })).withScaleUp?.replicas,
    ).toBe(1);
  });

  it.each([{ schedulingGates: [{ name: 'queue' }] }, { nodeSelector: { pool: 'other' } }])(
    'do neither with %j',
    (spec) => {
      expect(scaled(oneNode(declared(4), pending(2, spec)))).toMatchObject({
        waiting: undefined,
        withScaleUp: { replicas: 10 },
      });
    },
  );
});

describe('Karpenter', () => {
  it.each([
    [{ spec: { limits: { cpu: '14' } } }, 7],
    [{ spec: { limits: { cpu: '100', memory: '32Gi' } } }, 4],
    [{ spec: { limits: { nodes: '4' } } }, 10],
    [{ spec: { replicas: 2 } }, 4],
    [{ spec: { limits: { cpu: '12' } }, status: { resources: { cpu: '12', nodes: '3' } } }, 7],
    [{ spec: { limits: { cpu: '12' } }, status: { resources: { cpu: '12', nodes: '2' } } }, 4],
    [
      {
        spec: {
          limits: { cpu: '12' },
          template: { spec: { taints: [{ key: 'ml', effect: 'NoSchedule' }] } },
        },
      },
      1,
    ],
    [{ spec: { limits: { cpu: '12' } }, status: { conditions: [{ type: 'Ready', status: 'False' }] } }, 1],
  ])('with %j gives %i', (pool, replicas) => {
    expect(scaled(oneNode(karpenter(pool))).withScaleUp).toMatchObject({ replicas, unknownPools: undefined });
  });

  it.each<Labels>([{}, { 'nvidia.com/gpu': '8' }])(
    'names a pool whose limits of %j do not bound it',
    (limits) => {
      const answer = scaled(oneNode(karpenter({ spec: { limits } })));
      expect(answer.withScaleUp).toMatchObject({ replicas: 1, pools: [], unknownPools: ['a'] });
      expect(notes(answer)).toContain('no known limit');
    },
  );

  it.each([
    [{ spec: { limits: { cpu: '7' } } }, 'only for a smaller type'],
    [{ spec: { limits: { cpu: '6' } }, status: { resources: { cpu: '6', nodes: '2' } } }, 'are on their way'],
  ])('names the room that %j leaves for another type', (pool, why) => {
    expect(notes(scaled(oneNode(karpenter(pool))))).toContain(why);
  });

  it.each([
    { operator: 'In', values: ['7'] },
    { operator: 'Gte', values: ['7'] },
    { operator: 'NotIn', values: ['6'] },
  ])('copies no node from before the requirement %j', (requirement) => {
    const pool = karpenter({
      spec: {
        limits: { cpu: '16' },
        template: { spec: { requirements: [{ key: 'generation', ...requirement }] } },
      },
    });
    const contents = reportedContents(
      ['6', '7'].map((generation) => member(generation, { generation })),
      [],
      pool,
    );
    const roomFor = (generation: string) =>
      scaled(contents, template({ cpu: '4' }, { nodeSelector: { generation } })).withScaleUp;
    expect(['6', '7'].map(roomFor)).toMatchObject(
      [1, 3].map((replicas) => ({ replicas, unknownPools: undefined })),
    );
  });

  it('adds a type for each pod set of a gang', () => {
    const type = 'node.kubernetes.io/instance-type';
    const nodes = ['x', 'y'].map((name) => member(name, { [type]: name }));
    const podSets = ['x', 'y'].map((name) =>
      prepared(template({ cpu: '4' }, { nodeSelector: { [type]: name } })),
    );
    const contents = reportedContents(nodes, [], karpenter({ spec: { limits: { cpu: '24' } } }));
    expect(fitInContext(contents, { podSets }, { include: ['scaleUp'] }).withScaleUp?.copies).toBe(3);
  });

  it('may have a larger type, unless its taints or labels keep the pods off', () => {
    const unknownFor = (spec: object, pool = {}) =>
      scaled(
        oneNode(karpenter({ spec: { limits: { cpu: '100' }, template: pool } })),
        template({ cpu: '9' }, spec),
      ).withScaleUp?.unknownPools;
    expect(unknownFor({})).toEqual(['a']);
    expect(unknownFor({ nodeSelector: { 'karpenter.sh/nodepool': 'b' } })).toBeUndefined();
    expect(unknownFor({}, { spec: { taints: [{ key: 'gpu', effect: 'NoSchedule' }] } })).toBeUndefined();
  });
});

describe('cluster-autoscaler', () => {
  it("finds each provider's nodes", () => {
    const groups = {
      'eks-web-0ac1b2c3-1111-2222-3333-444455556666': member('ip-10-0-0-1', {
        'eks.amazonaws.com/nodegroup': 'web',
      }),
      'https://host.example/compute/v1/projects/p/zones/z/instanceGroups/gke-c-main-1a2b-grp':
        member('gke-c-main-1a2b-x7k2'),
      'aks-user-12345678-vmss': member('aks-user-12345678-vmss00000a'),
      'MachineDeployment/default/workers': member('workers-abcde-fghij'),
      'MachineDeployment/default/workers-gpu': member('workers-gpu-abcde-fghij'),
    };
    const contents = reportedContents(
      Object.values(groups),
      [],
      autoscaler(...Object.keys(groups).map((name) => ({ name }))),
    );
    expect(poolsOf(contents).map(({ shapes }) => shapes.map(({ copyOf }) => copyOf))).toEqual(
      Object.values(groups).map(({ metadata }) => [metadata.name]),
    );
  });

  it.each([
    [{ target: 3 }, 10, ''],
    [{ registered: 2 }, 7, 'counts 2 nodes in it, and 1 were found'],
    [{ scaleUp: 'Backoff', errorCode: 'STOCKOUT' }, 1, 'in backoff after a failure (STOCKOUT)'],
    [{ scaleUp: 'Unhealthy' }, 1, 'unhealthy'],
    [
      { name: 'self-managed' },
      1,
      'self-managed is not counted in full, since the shape of its nodes is not known',
    ],
  ])('with %j gives %i', (group, replicas, note) => {
    const answer = scaled(oneNode(autoscaler({ name: 'a', maxSize: 4, registered: 1, ...group })));
    expect([answer.withScaleUp?.replicas, notes(answer)]).toEqual([replicas, expect.stringContaining(note)]);
  });

  it('gives way to a declaration', () => {
    const both = oneNode({ ...autoscaler({ name: 'a', maxSize: 40 }), ...karpenter({}), ...declared(2) });
    expect(poolsOf(both).map(({ source, maxNodes }) => [source, maxNodes])).toEqual([['declared', 2]]);
  });

  it('is named where a declaration of another name hides it', () => {
    const both = oneNode({ ...autoscaler({ name: 'MachineSet/x/a', maxSize: 40 }), ...declared(1) });
    expect(notes(scaled(both))).toContain('declared node pool a is counted in place of MachineSet/x/a');
  });
});

it('has no answer, and says why, without the autoscalers or the owners of pods', () => {
  const pods = [podOf('DaemonSet/logs', 'a-1')];
  const [silent, older] = [{}, declared(3)].map((rest) => scaled(contentsOf([member('a-1')], pods, rest)));
  expect([silent!.withScaleUp, older!.withScaleUp]).toEqual([undefined, undefined]);
  expect(notes(silent!)).toContain('has not reported its autoscalers');
  expect(notes(older!)).toContain('does not report which pods');
});

it('bounds the reservations that wait for new nodes', () => {
  const podSet = prepared(template({ cpu: '3' }));
  const beside = (waiting: number) => {
    const reserved = Array.from({ length: waiting }, () => ({ podSet, count: 10, awaitsNodes: true }));
    return holdWithScaleUp(oneNode(declared(4000)), { podSets: [podSet] }, 1, { reserved });
  };
  expect([beside(1), beside(150)]).toEqual([
    expect.any(Object),
    expect.stringContaining('150 reserved pod sets wait'),
  ]);
});

it('tells a plain fit of a pool only if that has room for its pods', () => {
  const reasons = (maxNodes: number, cpu: string) =>
    fitInContext(oneNode(declared(maxNodes)), { podSets: [prepared(template({ cpu }))] }, {}).reasons.slice(
      1,
    );
  expect([reasons(2, '3'), reasons(2, '4'), reasons(1, '3')]).toEqual([
    ['node pool a could add room by scale-up'],
    [],
    [],
  ]);
});
