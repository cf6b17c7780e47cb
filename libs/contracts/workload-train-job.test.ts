import { expect, it } from 'vitest';
import { countsOf, errorOf, manifest, read, requestsOf, templatesOf } from '../../test/builders/manifests.js';

const API = 'trainer.kubeflow.org/v1alpha1';
const podSpec = {
  containers: [{ name: 'log' }, { name: 'node', resources: { requests: { cpu: 1, memory: 100 } } }],
  nodeSelector: { pool: 'a', zone: 'z' },
  tolerations: [{ key: 'old' }],
  volumes: [{ name: 'data', emptyDir: {} }],
};
const job = (name: string, step?: string, spec: object = podSpec) => ({
  name,
  template: {
    metadata: { labels: step && { 'trainer.kubeflow.org/trainjob-ancestor-step': step } },
    spec: { template: { spec } },
  },
});
const runtime = (spec: object = {}, replicatedJobs = [job('node', 'trainer')]) =>
  manifest(`${API} ClusterTrainingRuntime`, 'torch', {
    mlPolicy: { numNodes: 2 },
    template: { spec: { replicatedJobs } },
    ...spec,
  });
const trainJob = (spec: object = {}, name = 't') =>
  manifest(`${API} TrainJob`, name, { runtimeRef: { name: 'torch' }, ...spec }, { namespace: 'lab' });
const trainer = { numNodes: 4, resourcesPerNode: { requests: { cpu: 8 }, limits: { 'nvidia.com/gpu': 2 } } };
const patching = (spec: object, name = 'node') => ({
  runtimePatches: [
    {
      trainingRuntimeSpec: {
        template: { spec: { replicatedJobs: [{ name, template: { spec: { template: { spec } } } }] } },
      },
    },
  ],
});

it("takes the runtime's pods, with its own count and resources in the trainer alone", () => {
  const steps = runtime({}, [job('data', 'dataset-initializer'), job('node', 'trainer')]);
  expect(countsOf([steps, trainJob()])).toBe('data 1, node 2');
  const input = [steps, trainJob({ trainer })];
  expect([countsOf(input), read(input).warnings]).toEqual(['data 1, node 4', []]);
  expect(requestsOf(input)).toEqual([
    { cpu: '1000m', memory: '100' },
    { cpu: '8000m', memory: '100', 'nvidia.com/gpu': '2' },
  ]);
  expect(templatesOf(input)[1]).toMatchObject({ kind: 'TrainJob', namespace: 'lab' });
});

it.each([
  [true, 'launcher 1, node 3', ['8000m', '8000m']],
  [false, 'launcher 1, node 4', ['8000m', '1000m']],
])('follows MPI with runLauncherAsNode %s', (runLauncherAsNode, counts, cpus) => {
  const input = [
    runtime({ mlPolicy: { mpi: { runLauncherAsNode } } }, [job('launcher', 'trainer'), job('node')]),
    trainJob({ trainer }),
  ];
  expect([countsOf(input), requestsOf(input).map(({ cpu }) => cpu)]).toEqual([counts, cpus]);
});

it('leaves a shared runtime as it is for the next TrainJob', () => {
  const input = [runtime(), trainJob({ trainer }), trainJob({}, 'u')];
  expect([countsOf(input), requestsOf(input).map(({ cpu }) => cpu)]).toEqual([
    't-node 4, u-node 2',
    ['8000m', '1000m'],
  ]);
});

const patch = {
  nodeSelector: { pool: 'b' },
  tolerations: [{ key: 'new' }],
  volumes: [{ name: 'data', nfs: {} }],
};
const targetJobs = [{ name: 'node' }];

it.each([
  patching(patch),
  { podTemplateOverrides: [{ targetJobs, spec: patch }] },
  { podSpecOverrides: [{ targetJobs, ...patch }] },
])('applies patch %#', (spec) => {
  expect(templatesOf([runtime(), trainJob(spec)])[0]!.spec).toMatchObject({
    nodeSelector: { pool: 'b', zone: 'z' },
    tolerations: [{ key: 'new' }],
    volumes: [{ name: 'data', sources: ['nfs'] }],
  });
});

it("keeps the pods within the runtime's Volcano tier", () => {
  const podGroupPolicy = { volcano: { networkTopology: { highestTierAllowed: 2 } } };
  expect(read([runtime({ podGroupPolicy }), trainJob()]).together).toEqual([
    { podSets: [0], within: { tier: 2 } },
  ]);
});

it('warns of what applies to no job', () => {
  expect(
    read([runtime({}, [job('node')]), trainJob({ trainer, ...patching({}, 'nodes') })]).warnings,
  ).toEqual([
    'TrainJob t: spec.trainer.numNodes applies to no job of the runtime',
    'TrainJob t: spec.trainer.resourcesPerNode applies to no job of the runtime',
    'TrainJob t patches jobs that its runtime lacks: nodes',
  ]);
});

it.each([
  [trainJob(), /^TrainJob t takes its pods from ClusterTrainingRuntime torch, which is not given$/],
  [
    [runtime(), trainJob({ runtimeRef: { kind: 'TrainingRuntime', name: 'torch' } })],
    /from TrainingRuntime torch/,
  ],
  [runtime(), /ClusterTrainingRuntime torch has no TrainJob/],
  [[runtime(), trainJob({ trainer: { numNode: 2 } })], /^\[1\].spec.trainer.numNode: .*"numNodes"/],
  [
    [runtime(), trainJob({ trainer: { resourcesPerNode: { limits: { cpu: 'x' } } } })],
    /^\[1\].spec.trainer.resourcesPerNode.limits.cpu: .*\(in TrainJob t\)$/,
  ],
  [[runtime(), trainJob(patching({ nodeSelector: 'a' }))], /^\[1\].spec.runtimePatches\[0\].*nodeSelector: /],
  [[runtime(), trainJob(patching({ nodeselector: {} }))], /did you mean "nodeSelector"/],
  [
    [runtime({}, [job('node', 'trainer', { ...podSpec, hostNetwork: 2 })]), trainJob({ trainer })],
    /^\[0\].spec.template.spec.replicatedJobs\[0\].*hostNetwork: .*\(in ClusterTrainingRuntime torch\)$/,
  ],
])('refuses bad input %#', (input, message) => {
  expect(errorOf(input)).toMatch(message);
});

it('bounds the work on a large runtime that many TrainJobs share', () => {
  const large = runtime({}, [job('node', 'trainer', { containers: [{ args: Array(10_000).fill('a') }] })]);
  const jobs = Array.from({ length: 50 }, (_, index) => trainJob({}, `t${index}`));
  expect(errorOf([large, ...jobs])).toMatch('the pod templates hold more than 300000 values in all');
});
