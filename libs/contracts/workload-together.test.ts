import { expect, it } from 'vitest';
import { countsOf, errorOf, manifest, read } from '../../test/builders/manifests.js';
import { template } from '../../test/builders/workloads.js';

const pod = template({ cpu: '1' });
const deployment = (name: string, replicas = 2, metadata: object = {}) =>
  manifest('apps/v1 Deployment', name, { replicas, template: pod }, metadata);
const daemonSet = (name: string) => manifest('apps/v1 DaemonSet', name, { template: pod });
const ray = (head: object = pod) =>
  manifest('ray.io/v1 RayCluster', 'r', {
    headGroupSpec: { template: head },
    workerGroupSpecs: [{ groupName: 'gpu', replicas: 4, template: pod }],
  });
const [api, cache] = [deployment('api'), deployment('cache', 1)];
const indexed = manifest('batch/v1 Job', 'api', { completionMode: 'Indexed', template: pod });

it.each([
  [[api, cache], 'api 2, cache 1'],
  [[ray(), cache], 'r-head 1, r-gpu 4, cache 1'],
  [[api, indexed], 'deployment-api 2, job-api 1'],
  [[deployment('api', 2, { namespace: 'a' }), deployment('api', 3, { namespace: 'b' })], 'api 2, api-2 3'],
  [[pod, pod], 'main 1, main-2 1'],
])('counts the workloads of input %# as one copy', (input, counts) => {
  expect(countsOf(input)).toBe(counts);
  expect(read(input)).toMatchObject({ cohesion: 'gang', countSource: 'implied', warnings: [] });
});

it.each([
  [daemonSet('agent'), 'api 2', 'DaemonSet agent is left out, with the room that it takes on each node'],
  [
    manifest('batch/v1 CronJob', 'backup', { jobTemplate: { spec: { template: pod } } }),
    'api 2, backup 1',
    'CronJob backup counts as one run',
  ],
  [deployment('idle', 0), 'api 2', 'Deployment idle has no pods, and is left out'],
  [deployment('api', 5), 'api 5', 'Deployment api is given more than once, and only the last counts'],
  [
    manifest('postgresql.example.com/v1 Cluster', 'db', {
      instances: 3,
      resources: { requests: { cpu: '16' } },
    }),
    'api 2',
    'Cluster db states requests for pods that cannot be read',
  ],
  [manifest('v1 ResourceQuota', 'team', {}), 'api 2', 'ResourceQuota team is not used'],
  [manifest('v1 LimitRange', 'team', {}), 'api 2', 'LimitRange team is not used'],
  [
    manifest('autoscaling/v2 HorizontalPodAutoscaler', 'api', {}),
    'api 2',
    'HorizontalPodAutoscaler api is not used',
  ],
])('says what it does with neighbour %#', (neighbour, counts, warning) => {
  const input = [api, neighbour];
  expect([countsOf(input), read(input).warnings]).toEqual([counts, [expect.stringContaining(warning)]]);
});

it.each(['yes', 'On', 'y'])('reads a switch that says %s as kubectl does', (suspend) => {
  const workerGroupSpecs = [{ groupName: 'gpu', replicas: 4, suspend, template: pod }];
  expect(
    countsOf(manifest('ray.io/v1 RayCluster', 'r', { headGroupSpec: { template: pod }, workerGroupSpecs })),
  ).not.toContain('4');
});

const rayJob = (spec: object) =>
  manifest('ray.io/v1 RayJob', 'r', { rayClusterSpec: { headGroupSpec: { template: pod } }, ...spec });
const wrapping = (component: object) =>
  manifest('workload.codeflare.dev/v1beta2 AppWrapper', 'w', { components: [{ template: api }, component] });
it.each([
  [
    'does not scale Deployment api down',
    [
      api,
      manifest('argoproj.io/v1alpha1 Rollout', 'r', { workloadRef: { kind: 'Deployment', name: 'api' } }),
    ],
  ],
  ['submissionMode is not known', rayJob({ submissionMode: 'K8SJobMode' })],
  ['is for K8sJobMode', rayJob({ submissionMode: 'SidecarMode', submitterPodTemplate: pod })],
  [
    'holds containers outside its pod template',
    wrapping({
      podSets: [{ path: 'template.spec.a' }],
      template: manifest('example.com/v1 Pair', 'p', { a: pod, b: { ...pod } }),
    }),
  ],
  [
    'states requests',
    wrapping({
      template: manifest('example.com/v1 Cache', 'c', { resources: { limits: { memory: '1Gi' } } }),
    }),
  ],
  ['replicas is not a count', manifest('apps/v1 Deployment', 'api', { replicas: '010', template: pod })],
])('warns: %s', (warning, input) => {
  expect(read(input).warnings).toEqual([expect.stringContaining(warning)]);
});

it('counts the pods of a listing once', () => {
  const ownedBy = (kind: string, name: string) => ({ ownerReferences: [{ kind, name }] });
  const replicaSet = manifest('apps/v1 ReplicaSet', 'api-5d', api.spec, ownedBy('Deployment', 'api'));
  const running = manifest('v1 Pod', 'api-5d-x', pod.spec, ownedBy('ReplicaSet', 'api-5d'));
  expect(read([running, replicaSet, api])).toMatchObject({
    podSets: [{ name: 'api', count: 2 }],
    warnings: ['counted only through the workloads that own them: Pod api-5d-x, ReplicaSet api-5d'],
  });
  expect([countsOf([running, api]), countsOf([running, cache])]).toEqual(['api 2', 'api-5d-x 1, cache 1']);
});

it('counts a pod of each where there are only DaemonSets', () => {
  expect(read([daemonSet('a'), daemonSet('b')])).toMatchObject({
    podSets: [{ count: 1 }, { count: 1 }],
    countSource: 'unknown',
    warnings: ['DaemonSet a counts as one pod of each copy', 'DaemonSet b counts as one pod of each copy'],
  });
});

it('keeps the count and the cohesion of the only workload that is left', () => {
  expect(read([indexed, daemonSet('agent')])).toMatchObject({ title: 'Job api', cohesion: 'indexed' });
  expect(read([deployment('idle', 0), api])).toMatchObject({ countSource: 'stated', cohesion: undefined });
});

it("answers for a single workload beside an operator's that has a fault, and names the fault", () => {
  const broken = ray(template({ cpu: 1 }, { nodeselector: {} }));
  for (const single of [api, daemonSet('api')]) {
    expect(read([single, broken])).toMatchObject({
      podSets: [{ name: 'api' }],
      warnings: [
        expect.stringMatching(/^RayCluster r is left out.*\[1\].spec.headGroupSpec.*"nodeSelector"/),
      ],
    });
  }
  expect(errorOf([api, cache, broken])).toContain('[2].spec.headGroupSpec.template.spec.nodeselector');
  expect(errorOf([{ ...api, spec: {} }, ray()])).toContain('[0].spec.template: expected a pod template');
});

it('takes 100 pod sets, and no more', () => {
  const release = Array.from({ length: 101 }, (_, index) => deployment(`d${index}`));
  expect(read(release.slice(1)).podSets).toHaveLength(100);
  expect(errorOf(release)).toBe('more than 100 pod sets in all: give fewer workloads at a time');
});
