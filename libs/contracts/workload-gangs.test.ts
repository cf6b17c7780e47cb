import { describe, expect, it } from 'vitest';
import {
  countsOf,
  errorOf,
  manifest,
  notesOf,
  read,
  requestsOf,
  templatesOf,
} from '../../test/builders/manifests.js';
import { prepared, template } from '../../test/builders/workloads.js';

const pod = template({ cpu: '1', memory: '1Gi' });
const role = (replicas?: unknown, podTemplate: object = pod) => ({ replicas, template: podTemplate });
const kubeflow = (kind: string, spec: object, version = 'v1') =>
  manifest(`kubeflow.org/${version} ${kind}`, 'j', spec);
const pytorch = (worker: object = role(4), spec: object = {}) =>
  kubeflow('PyTorchJob', { pytorchReplicaSpecs: { Master: role(), Worker: worker }, ...spec });
const mpi = (version: string, workers?: number) =>
  kubeflow('MPIJob', { mpiReplicaSpecs: { Launcher: role(), Worker: role(workers) } }, version);
const job = (name: string, replicas?: number, spec: object = {}) => ({
  name,
  replicas,
  template: { spec: { template: pod, ...spec } },
});
const jobSet = (...replicatedJobs: object[]) =>
  manifest('jobset.x-k8s.io/v1alpha2 JobSet', 'j', { replicatedJobs });
const lws = (replicas?: number, group: object = {}) =>
  manifest('leaderworkerset.x-k8s.io/v1 LeaderWorkerSet', 'j', {
    replicas,
    leaderWorkerTemplate: { workerTemplate: pod, ...group },
  });
const raySpec = (group: object = { replicas: 2 }, spec: object = {}) => ({
  headGroupSpec: { template: pod },
  workerGroupSpecs: [{ groupName: 'gpu', template: pod, ...group }],
  ...spec,
});
const ray = (group?: object, spec?: object) => manifest('ray.io/v1 RayCluster', 'j', raySpec(group, spec));
const rayJob = (spec: object = {}) =>
  manifest('ray.io/v1 RayJob', 'j', { rayClusterSpec: raySpec(), ...spec });
const tasks = [{ name: 'ps', ...role(1) }, role(3)];
const volcano = (spec: object = {}) => manifest('batch.volcano.sh/v1alpha1 Job', 'j', { tasks, ...spec });
const kueue = (...podSets: object[]) => manifest('kueue.x-k8s.io/v1beta2 Workload', 'j', { podSets });
const wrapper = (...components: object[]) =>
  manifest('workload.codeflare.dev/v1beta2 AppWrapper', 'w', { components }, { namespace: 'lab' });
const runner = (podTemplate: object = pod) => ({
  template: manifest('example.com/v1 Runner', 'r', { stages: [{ pod: podTemplate }] }),
  podSets: [{ path: 'template.spec.stages[0].pod', replicas: 5 }],
});

it.each([
  [pytorch(), 'master 1, worker 4'],
  [kubeflow('TFJob', { tfReplicaSpecs: { PS: role(2), chief: role(), Worker: null } }), 'ps 2, chief 1'],
  [kubeflow('XGBoostJob', { xgbReplicaSpecs: { master: role(), worker: role('2') } }), 'master 1, worker 2'],
  [kubeflow('PaddleJob', { paddleReplicaSpecs: { Worker: role(2) } }), 'worker 2'],
  [kubeflow('JAXJob', { jaxReplicaSpecs: { Worker: role() } }), 'worker 1'],
  [kubeflow('MXJob', { mxReplicaSpecs: { Scheduler: role(), Server: role(2) } }), 'scheduler 1, server 2'],
  [mpi('v2beta1', 2), 'launcher 1, worker 2'],
  [
    jobSet(job('a'), job('b', 3, { parallelism: 4 }), job('c', 3, { parallelism: 4, completions: 2 })),
    'a 1, b 12, c 6',
  ],
  [lws(3, { size: 4 }), 'leader 3, worker 9'],
  [ray({ replicas: 2, numOfHosts: 4 }), 'head 1, gpu 8'],
  [ray({ minReplicas: 3 }), 'head 1, gpu 3'],
  [ray({ replicas: 9, maxReplicas: 5 }), 'head 1, gpu 5'],
  [rayJob(), 'head 1, gpu 2, submitter 1'],
  [rayJob({ submissionMode: 'HTTPMode' }), 'head 1, gpu 2'],
  [manifest('ray.io/v1 RayCronJob', 'j', { jobTemplate: rayJob().spec }), 'head 1, gpu 2, submitter 1'],
  [manifest('ray.io/v1 RayService', 'j', { rayClusterConfig: raySpec() }), 'head 1, gpu 2'],
  [volcano(), 'ps 1, default1 3'],
  [
    manifest('batch.volcano.sh/v1alpha1 CronJob', 'j', { jobTemplate: { spec: { tasks } } }),
    'ps 1, default1 3',
  ],
  [kueue({ template: pod }, { name: 'w', count: 4, template: pod }), 'main 1, w 4'],
  [wrapper({ template: pytorch() }), 'master 1, worker 4'],
  [
    wrapper({ template: pytorch() }, { template: { kind: 'Service' } }, runner()),
    'j-master 1, j-worker 4, r 5',
  ],
  [{ podSets: [{ template: pod }, { count: 2, template: pod }] }, 'main 1, main-2 2'],
])('reads the pod sets of gang %#', (input, counts) => {
  expect(countsOf(input)).toBe(counts);
  expect(read(input)).toMatchObject({ cohesion: 'gang', warnings: [] });
});

it('takes a LeaderWorkerSet of single pods as replicas that can be split', () => {
  expect(read(lws(3))).toMatchObject({ podSets: [{ count: 3 }], cohesion: undefined, countSource: 'stated' });
});

it.each([
  [mpi('v1'), 'launcher 1', 'pod set worker of MPIJob j has no pods, and is left out'],
  [ray({}), 'head 1', 'pod set gpu of RayCluster j has no pods'],
  [ray({ replicas: 2, suspend: true }), 'head 1', 'pod set gpu of RayCluster j has no pods'],
  [ray({ replicas: 2 }, { enableInTreeAutoscaling: true }), 'head 1, gpu 2', 'may change the number'],
  [rayJob({ clusterSelector: { 'ray.io/cluster': 'c' } }), 'submitter 1', 'picks a running cluster'],
  [rayJob({ suspend: true }), 'head 1, gpu 2, submitter 1', 'spec.suspend is set'],
  [pytorch(role('${N}')), 'master 1, worker 1', 'Worker.replicas is not a count'],
  [pytorch(role(4), { elasticPolicy: { maxReplicas: 8 } }), 'master 1, worker 4', 'elasticPolicy may change'],
  [
    pytorch(role(4), { runPolicy: { schedulingPolicy: { minAvailable: 3 } } }),
    'master 1, worker 4',
    '3 of 5 pods',
  ],
  [jobSet(job('a'), { ...job('b'), dependsOn: [{ name: 'a' }] }), 'a 1, b 1', 'dependsOn orders the start'],
  [volcano({ minAvailable: 2 }), 'ps 1, default1 3', 'spec.minAvailable lets it start with 2 of 4 pods'],
  [volcano({ tasks: [role()] }), 'j 0', 'Job j states no count'],
  [kueue({ count: 4, minCount: 2, template: pod }), 'main 4', '2 of 4 pods'],
])('warns of how the pods of manifest %# can differ', (input, counts, warning) => {
  expect([countsOf(input), read(input).warnings]).toEqual([counts, [expect.stringContaining(warning)]]);
});

describe('what a controller adds', () => {
  it("is counted in Ray's head and submitter", () => {
    const cpuOfHead = (input: object) => requestsOf(input)[0]!.cpu;
    const autoscaled = { enableInTreeAutoscaling: true };
    expect(requestsOf(ray(undefined, autoscaled))[0]).toEqual({ cpu: '1500m', memory: `${1536 * 2 ** 20}` });
    expect(
      cpuOfHead(ray(undefined, { ...autoscaled, autoscalerOptions: { resources: { limits: { cpu: 2 } } } })),
    ).toBe('3000m');
    expect(cpuOfHead(rayJob({ submissionMode: 'SidecarMode' }))).toBe('1500m');
    expect(requestsOf(rayJob())[2]).toEqual({ cpu: '500m', memory: `${200 * 2 ** 20}` });
    expect(requestsOf(rayJob({ submitterPodTemplate: template({ cpu: 3 }) }))[2]).toEqual({ cpu: '3000m' });
  });

  it('never changes the input', () => {
    const input = rayJob({ submissionMode: 'SidecarMode' });
    const before = structuredClone(input);
    read(input);
    expect(input).toEqual(before);
  });

  it('is named where it depends on its settings and would matter', () => {
    expect(notesOf(ray())).toEqual([[], []]);
    expect(notesOf(ray(role(1, template({ cpu: '100m', memory: '1Gi' }))))[1]).toEqual([
      'init container: wait-gcs-ready, which the controller adds, by default with cpu=200m',
    ]);
    expect(notesOf(mpi('v1', 1))).toEqual([[expect.stringContaining('ephemeral-storage=5Gi')], []]);
    expect(notesOf(pytorch(role(1, template({ cpu: 1, memory: '1Gi' }, { hostNetwork: true }))))[1]).toEqual([
      expect.stringMatching(/^hostNetwork: /),
    ]);
  });
});

describe("a controller's labels", () => {
  const avoiding = (key: string) => {
    const term = { topologyKey: 'zone', labelSelector: { matchLabels: { [key]: 'j' } } };
    const affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [term] } };
    return template({ cpu: 1, memory: '1Gi' }, { affinity });
  };

  it.each([
    [pytorch(), { 'training.kubeflow.org/replica-type': 'master' }],
    [mpi('v1', 1), { 'training.kubeflow.org/replica-type': 'launcher' }],
    [mpi('v2beta1', 1), { 'training.kubeflow.org/job-role': 'launcher' }],
    [jobSet(job('a')), { 'jobset.sigs.k8s.io/replicatedjob-name': 'a' }],
    [lws(1, { size: 2 }), { 'leaderworkerset.sigs.k8s.io/worker-index': '0' }],
    [ray(), { 'ray.io/group': 'headgroup', 'ray.io/node-type': 'head' }],
    [volcano(), { 'volcano.sh/task-spec': 'ps' }],
  ])('tell the pod sets of manifest %# apart', (input, labels) => {
    expect(prepared(input).labels).toEqual({ app: 'web', ...labels });
  });

  it("include the job's name on every pod set once a rule selects on it", () => {
    const key = 'training.kubeflow.org/job-name';
    expect(templatesOf(pytorch(role(2, avoiding(key)))).map(({ labels }) => labels![key])).toEqual([
      'j',
      'j',
    ]);
  });

  it('are named if a rule selects on one that is made up', () => {
    const input = rayJob({ rayClusterSpec: raySpec(role(2, avoiding('ray.io/cluster'))) });
    expect(notesOf(input)[1]).toEqual([
      'a selector depends on ray.io/cluster, whose value the controller decides',
    ]);
  });
});

it("gives an AppWrapper's pods their own kind and the wrapper's namespace", () => {
  const database = manifest('apps/v1 StatefulSet', 'db', {
    template: pod,
    volumeClaimTemplates: [{ metadata: { name: 'data' } }],
  });
  expect(templatesOf(wrapper({ template: database }))).toMatchObject([
    { kind: 'StatefulSet', name: 'db', namespace: 'lab', spec: { volumes: [{ name: 'data' }] } },
  ]);
});

const misspelt = template({ cpu: 1 }, { nodeselector: {} });
const WORKER = 'spec.pytorchReplicaSpecs.Worker';

it.each([
  [
    pytorch(role(1, misspelt)),
    `${WORKER}.template.spec.nodeselector: unknown field "nodeselector" in PyTorchJob j`,
  ],
  [pytorch({ replica: 4, template: pod }), `${WORKER}.replica: unknown field "replica"`],
  [pytorch({ ...role(1), tolerations: [] }), `${WORKER}.tolerations: unknown field`],
  [
    pytorch(role(1, template({ cpu: 'lots' }))),
    `${WORKER}.template.spec.containers[0].resources.requests.cpu: "lots"`,
  ],
  [pytorch({ replicas: 1 }), `${WORKER}.template: expected a pod template`],
  [kubeflow('PyTorchJob', { pytorchReplicaSpec: {} }), 'did you mean "pytorchReplicaSpecs"?'],
  [
    kubeflow('MPIJob', { mpiReplicaSpecs: { Workers: role(2) } }),
    'Workers is not one of the roles Launcher, Worker',
  ],
  [jobSet({ ...job('a'), parallelism: 2 }), 'spec.replicatedJobs[0].parallelism: unknown field'],
  [jobSet(job('a', 2e9, { parallelism: 2e9 })), 'more than 2147483647 pods'],
  [lws(1, { Size: 2 }), 'did you mean "size"?'],
  [
    lws(1, { workerTemplate: undefined, leaderTemplate: pod, size: 2 }),
    'workerTemplate: expected a pod template',
  ],
  [lws(0, { size: 2 }), 'no pods in LeaderWorkerSet j: every count is 0'],
  [ray({ numOfHost: 2 }), 'did you mean "numOfHosts"?'],
  [ray({ labels: { a: 'b c' } }), 'spec.workerGroupSpecs[0].labels.a: a label value'],
  [
    ray(undefined, {
      enableInTreeAutoscaling: true,
      autoscalerOptions: { resources: { limits: { cpu: 'x' } } },
    }),
    'spec.autoscalerOptions.resources.limits.cpu: "x" is not a quantity',
  ],
  [manifest('ray.io/v1 RayCluster', 'j', {}), 'spec.headGroupSpec.template: expected a pod template'],
  [
    wrapper({ template: pytorch(role(1, misspelt)) }),
    `spec.components[0].template.${WORKER}.template.spec.nodeselector`,
  ],
  [wrapper(runner(misspelt)), 'spec.components[0].template.spec.stages[0].pod.spec.nodeselector'],
  [wrapper({ template: runner().template }), 'AppWrapper w declares no podSets for Runner r'],
  [
    wrapper({ ...runner(), podSets: [{ path: 'template.spec.x' }] }),
    'podSets[0].path leads to no pod template',
  ],
  [wrapper({ template: wrapper() }), 'holds another AppWrapper'],
])('refuses bad manifest %#', (input, message) => {
  expect(errorOf(input)).toContain(message);
});

describe('topology', () => {
  const REQUIRED = 'kueue.x-k8s.io/podset-required-topology';
  const asking = (annotations: object) => template({ cpu: 1, memory: '1Gi' }, {}, { annotations });
  const inRack = asking({ [REQUIRED]: 'rack' });
  const grouped = asking({ [REQUIRED]: 'rack', 'kueue.x-k8s.io/podset-group-name': 'g' });
  const rack = (...podSets: number[]) => ({ podSets, within: { label: 'rack' } });
  const both = (podTemplate: object) =>
    kubeflow('TFJob', { tfReplicaSpecs: { PS: role(1, podTemplate), Worker: role(2, podTemplate) } });
  const request = { required: 'rack', podSetGroupName: 'g' };

  it.each([
    [manifest('batch/v1 Job', 'j', { parallelism: 2, template: inRack }), [rack(0)]],
    [jobSet(job('idle', 0), job('a'), job('b', 2, { template: inRack })), [rack(1)]],
    [both(inRack), [rack(0), rack(1)]],
    [both(grouped), [rack(0, 1)]],
    [
      [both(grouped), { ...both(grouped), metadata: { name: 'k' } }],
      [rack(0, 1), rack(2, 3)],
    ],
    [lws(1, { size: 3, workerTemplate: inRack }), [rack(0, 1)]],
    [lws(1, { size: 3, leaderTemplate: pod, workerTemplate: inRack }), [rack(1)]],
    [
      kueue({ template: grouped, topologyRequest: request }, { template: pod, topologyRequest: request }),
      [rack(0, 1)],
    ],
    [volcano({ networkTopology: { highestTierAllowed: 0 } }), [{ podSets: [0, 1], within: { tier: 0 } }]],
    [
      volcano({ networkTopology: { mode: 'hard', highestTierName: 'spine' } }),
      [{ podSets: [0, 1], within: { tierName: 'spine' } }],
    ],
  ])('keeps the pod sets of manifest %# together', (input, together) => {
    expect([read(input).together, notesOf(input).flat()]).toEqual([together, []]);
  });

  it.each([
    manifest('apps/v1 Deployment', 'j', { replicas: 2, template: inRack }),
    manifest('batch/v1 Job', 'j', { template: pod }, { annotations: { [REQUIRED]: 'rack' } }),
    both(asking({ [REQUIRED]: 'not a label' })),
    both(asking({ 'kueue.x-k8s.io/podset-preferred-topology': 'rack' })),
    lws(2, { size: 3, workerTemplate: inRack }),
    jobSet({
      name: 'a',
      template: {
        metadata: { annotations: { 'alpha.jobset.sigs.k8s.io/exclusive-topology': 'rack' } },
        spec: { template: pod },
      },
    }),
    kueue({ template: pod, topologyRequest: { preferred: 'rack' } }),
    volcano({ networkTopology: { mode: 'soft', highestTierAllowed: 1 } }),
    volcano({ tasks: [{ ...role(2), partitionPolicy: { partitionSize: 1 } }] }),
  ])('names the request of manifest %#, which it cannot express', (input) => {
    expect([read(input).together, notesOf(input)[0]]).toEqual([
      undefined,
      [expect.stringMatching(/^topology: /)],
    ]);
  });
});
