import { describe, expect, it } from 'vitest';
import { chooseWorkloads } from '#domain/workload/manifest/choose.js';
import { documentsOf } from '#domain/workload/manifest/documents.js';
import { surveyOf } from '#domain/workload/manifest/survey.js';
import { prepared, template } from '../../test/builders/workloads.js';
import { workloadSchema } from './workload.js';

const pod = template({ cpu: '1' });
const object = (type: string, name: string, spec: object, metadata: object = {}) => {
  const [apiVersion, kind] = type.split(' ');
  return { apiVersion, kind, metadata: { name, ...metadata }, spec };
};
const running = (type: string, spec: object = {}, metadata: object = {}) =>
  object(type, 'web', { template: pod, ...spec }, metadata);

const DEPLOYMENT = 'apps/v1 Deployment';
const JOB = 'batch/v1 Job';
const ROLLOUT = 'argoproj.io/v1alpha1 Rollout';
const VOLCANO_JOB = 'batch.volcano.sh/v1alpha1 Job';
const CUSTOM = 'example.com/v1 Runner';

const web = running(DEPLOYMENT);
const flink = object('flink.apache.org/v1beta1 FlinkDeployment', 'flink', { podTemplate: pod });
const hook = object(JOB, 'migrate', { template: pod }, { annotations: { 'helm.sh/hook': 'pre-install' } });
const rollout = (metadata: object = {}) =>
  object(ROLLOUT, 'canary', { replicas: 5, workloadRef: { kind: 'Deployment', name: 'web' } }, metadata);

const read = (input: unknown) => workloadSchema.parse(input);
const errorOf = (input: unknown) => workloadSchema.safeParse(input).error?.issues[0]?.message;

describe('the count', () => {
  it.each([
    [pod, 'main', 1, 'implied'],
    [web, 'web', 1, 'implied'],
    [running(DEPLOYMENT, { replicas: 0 }), 'web', 0, 'stated'],
    [running('apps/v1 StatefulSet', { replicas: '3' }), 'web', 3, 'stated'],
    [running('v1 ReplicationController', { replicas: 3 }), 'web', 3, 'stated'],
    [running('apps/v1 DaemonSet'), 'web', 1, 'unknown'],
    [running(JOB, { parallelism: 20, completions: 2 }), 'web', 2, 'stated'],
    [running(JOB, { parallelism: 3, completions: 20 }), 'web', 3, 'stated'],
    [running(JOB, { parallelism: 3 }), 'web', 3, 'stated'],
    [running(JOB, { completions: 20 }), 'web', 1, 'implied'],
    [
      object('batch/v1 CronJob', 'web', {
        jobTemplate: { spec: { parallelism: 9, completions: 4, template: pod } },
      }),
      'web',
      4,
      'stated',
    ],
    [running(ROLLOUT, { replicas: 4 }), 'web', 4, 'stated'],
    [running(CUSTOM, { replicas: 4 }), 'web', 4, 'stated'],
    [object(CUSTOM, 'web', { jobTemplate: { spec: { parallelism: 2, template: pod } } }), 'web', 2, 'stated'],
    [object(VOLCANO_JOB, 'web', { tasks: [{ name: 'w', replicas: 2, template: pod }] }), 'w', 2, 'stated'],
    [{ podSets: [{ name: 'workers', count: 8, template: pod }] }, 'workers', 8, 'stated'],
  ])('is read from manifest %#', (manifest, name, count, countSource) => {
    expect(read(manifest)).toMatchObject({ podSets: [{ name, count }], countSource, warnings: [] });
  });

  it.each(['${REPLICAS}', -1, 1.5, {}])('is not taken from %j, which fit does not need', (replicas) => {
    expect(read(running(DEPLOYMENT, { replicas }))).toMatchObject({
      countSource: 'unknown',
      warnings: ['Deployment web: spec.replicas is not a count, so 1 is assumed'],
    });
  });
});

describe('a Rollout with workloadRef', () => {
  it("has its own count and its Deployment's pods", () => {
    const { podSets, warnings } = read([
      running(DEPLOYMENT, { replicas: 0 }, { namespace: 'shop' }),
      rollout(),
    ]);
    expect([podSets, warnings]).toMatchObject([
      [{ name: 'canary', count: 5, template: { kind: 'Rollout', namespace: 'shop', spec: pod.spec } }],
      [],
    ]);
  });

  it('names the Deployment that it lacks, and takes none from another namespace', () => {
    const cause = 'Rollout canary takes its pods from Deployment web, which is not given';
    expect(errorOf(rollout())).toContain(cause);
    expect(read([rollout({ namespace: 'a' }), running(DEPLOYMENT, {}, { namespace: 'b' })]).warnings).toEqual(
      [`${cause}, and is left out`],
    );
  });

  it('has its Deployment checked too', () => {
    expect(errorOf([rollout(), running(DEPLOYMENT, { nodeSelector: {} })])).toContain('in Deployment web');
  });
});

describe('what cannot be read', () => {
  it.each([
    [flink, 'FlinkDeployment flink is a kind of workload that cannot be read'],
    [
      object('serving.kserve.io/v1beta1 InferenceService', 'm', {}),
      'InferenceService m is a kind of workload',
    ],
    [
      object('kubevirt.io/v1 VirtualMachine', 'vm', { template: { spec: {} } }),
      'VirtualMachine vm is a kind of',
    ],
    [{ kind: 'TrainJob' }, 'TrainJob names no API group'],
    [object(CUSTOM, 'r', { a: [{ b: pod }] }), 'Runner r holds containers that cannot be read'],
    [object(CUSTOM, 'r', { steps: [{ container: { image: 'a' } }] }), 'Runner r holds containers'],
  ])('is refused by name alone, and warned of beside a Deployment: %#', (manifest, cause) => {
    expect(errorOf(manifest)).toContain(cause);
    expect(read([manifest, web]).warnings).toEqual([expect.stringContaining(cause)]);
  });

  it('includes a policy, and the second template of a custom kind', () => {
    expect(read([web, object('policy.karmada.io/v1alpha1 PropagationPolicy', 'p', {})]).warnings).toEqual([
      'PropagationPolicy p is a placement policy, and is left out',
    ]);
    expect(read(running(CUSTOM, { leader: pod })).warnings).toEqual([
      'Runner web holds containers outside its pod template, which are not counted',
    ]);
  });

  it('includes too many pod sets, or none', () => {
    const task = { template: pod };
    expect(errorOf({ podSets: Array(101).fill(task) })).toContain('more than 100 pod sets');
    expect(errorOf(object(VOLCANO_JOB, 'v', {}))).toBe('no pod template in Job v');
  });

  it('does not include documents that start no pod', () => {
    const schema = { properties: { containers: { type: 'array' } } };
    const others = [
      object('v1 Service', 'web', {}),
      object('apiextensions.k8s.io/v1 CustomResourceDefinition', 'runners', schema),
      object('example.com/v1 Placement', 'ad', {}),
    ];
    expect(read([...others, web]).warnings).toEqual([]);
  });

  it('is found below any depth of nesting', () => {
    const deep: unknown = JSON.parse(`${'['.repeat(100_000)}${JSON.stringify(pod)}${']'.repeat(100_000)}`);
    expect(errorOf({ kind: 'Deep', deep })).toContain('Deep holds containers');
  });
});

describe("Helm's hook", () => {
  it('is left out, and named', () => {
    expect(read([hook, web])).toMatchObject({
      podSets: [{ name: 'web' }],
      warnings: ['Job migrate is a Helm hook, and is left out'],
    });
  });

  it('counts when it is the only workload, but does not stand in for one that cannot be read', () => {
    expect(read(hook)).toMatchObject({ podSets: [{ name: 'migrate' }], warnings: [] });
    expect(errorOf([hook, flink])).toContain('FlinkDeployment flink');
  });
});

describe('a pick', () => {
  const inputs = [running(DEPLOYMENT, {}, { namespace: 'a' }), running(JOB), hook, flink, rollout()];
  const choose = (...picks: string[]) => chooseWorkloads(surveyOf(documentsOf(inputs)), picks);

  it.each([
    [['migrate'], ['Job migrate']],
    [['job/web'], ['Job web']],
    [['a/Deployment/web'], ['Deployment web']],
    [['canary'], ['Rollout canary']],
    [['web'], ['Deployment web', 'Job web']],
    [
      ['migrate', 'canary'],
      ['Job migrate', 'Rollout canary'],
    ],
  ])('of %j finds %j', (picks, titles) => {
    const { workloads, warnings } = choose(...picks);
    expect([workloads.map(({ document }) => document.title), warnings]).toEqual([titles, []]);
  });

  it.each([
    [['flink'], 'FlinkDeployment flink is a kind of workload that cannot be read'],
    [['b/Deployment/web'], 'no workload is named "b/Deployment/web" (found Deployment web, Job web, '],
  ])('of %j is refused', (picks, message) => {
    expect(() => choose(...picks)).toThrow(message);
  });
});

describe('notEvaluated', () => {
  const marked = (metadata: object, spec: object = {}) =>
    running(DEPLOYMENT, { template: template({ cpu: 1 }, spec, metadata) });
  const istio = { labels: { 'istio.io/rev': 'stable' } };
  const proxy = (image: string) => ({ initContainers: [{ name: 'istio-proxy', image }] });
  const ISTIO = 'sidecar: the requests of istio-proxy, which Istio injects';

  it.each([
    [marked({ annotations: { 'sidecar.istio.io/inject': true } }), [ISTIO]],
    [marked(istio), [ISTIO]],
    [marked(istio, proxy('auto')), [ISTIO]],
    [marked(istio, proxy('proxyv2')), []],
    [marked({ ...istio, annotations: { 'sidecar.istio.io/inject': 'false' } }), []],
    [running(DEPLOYMENT, {}, istio), []],
    [marked({ annotations: { 'linkerd.io/inject': 'enabled' } }), [expect.stringContaining('linkerd-proxy')]],
    [marked({ annotations: { 'linkerd.io/inject': 'disabled' } }), []],
    [
      running(JOB, {}, { labels: { 'kueue.x-k8s.io/queue-name': 'research' } }),
      ['queue: whether kueue.x-k8s.io/queue-name="research" admits the pods'],
    ],
    [
      marked({ annotations: { 'kueue.x-k8s.io/podset-required-topology': 'rack' } }),
      ['topology: kueue.x-k8s.io/podset-required-topology="rack"'],
    ],
    [marked({}, { schedulingGroup: { podGroupName: 'g' } }), [expect.stringMatching(/^schedulingGroup: /)]],
    [
      running('serving.knative.dev/v1 Service', {
        template: template({ cpu: 1 }, { containerConcurrency: 5 }),
      }),
      ['sidecar: the requests of queue-proxy, which Knative injects'],
    ],
    [
      object(VOLCANO_JOB, 'v', {
        queue: 'q',
        networkTopology: { mode: 'soft' },
        tasks: [{ replicas: 1, template: pod }],
      }),
      [/^schedulerName: the rules of volcano/, /^queue: /, /^topology: /].map((line): unknown =>
        expect.stringMatching(line),
      ),
    ],
  ])('has the signs in manifest %#', (manifest, lines) => {
    expect([prepared(manifest).notEvaluated, read(manifest).warnings]).toEqual([lines, []]);
  });
});
