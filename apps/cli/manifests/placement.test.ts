import { join } from 'node:path';
import { expect, it } from 'vitest';
import { template } from '../../../test/builders/workloads.js';
import { scratchFiles } from '../../../test/support/scratch-files.js';
import { readPlacementRequest } from './placement.js';

const save = scratchFiles();
const read = (documents: object[], picks?: string[]) =>
  readPlacementRequest(
    documents.map((each) => save(each)),
    picks,
  );

const policy = { placementType: 'PickAll' };
const secret = { kind: 'Secret', metadata: { name: 'web' }, data: { key: 'c2VjcmV0' } };
const deployment = (name: string, replicas?: number) => ({
  kind: 'Deployment',
  metadata: { name },
  spec: { replicas, template: template({ cpu: 1 }) },
});
const web = deployment('web', 3);
const monitor = { kind: 'Prometheus', spec: { containers: [{ name: 'proxy' }] } };

it("sends the workload's own documents, and nothing that is beside them", async () => {
  const rollout = {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Rollout',
    spec: { replicas: 5, workloadRef: { kind: 'Deployment', name: 'web' } },
  };
  expect(await read([secret, { policy }, web, monitor, rollout])).toEqual({
    request: { policy, replicas: 5, workload: [rollout, web] },
    warnings: ['Prometheus holds containers that cannot be read, and is left out'],
  });
  expect((await read([secret, { kind: 'Bundle', items: [secret, web] }])).request.workload).toEqual(web);
});

it('picks a workload, and no Secret of the same name', async () => {
  const documents = [secret, web, deployment('cache')];
  expect((await read(documents)).request).toEqual({ workload: documents.slice(1) });
  expect((await read(documents, ['web'])).request).toEqual({ replicas: 3, workload: web });
  await expect(read(documents, ['secret/web'])).rejects.toThrow('no workload is named "secret/web"');
});

it("sends a TrainJob's runtime and the claims, and warns of the quota that it keeps back", async () => {
  const apiVersion = 'trainer.kubeflow.org/v1alpha1';
  const replicatedJobs = [{ name: 'node', template: { spec: { template: template({ cpu: 1 }) } } }];
  const runtime = {
    apiVersion,
    kind: 'ClusterTrainingRuntime',
    metadata: { name: 'torch' },
    spec: { template: { spec: { replicatedJobs } } },
  };
  const job = { apiVersion, kind: 'TrainJob', spec: { runtimeRef: { name: 'torch' } } };
  const claim = { kind: 'PersistentVolumeClaim', metadata: { name: 'data' } };
  const { request, warnings } = await read([secret, claim, runtime, job, { kind: 'ResourceQuota' }]);
  expect(request.workload).toEqual([job, runtime, claim]);
  expect(warnings).toEqual([expect.stringContaining('ResourceQuota is not used')]);
});

it('refuses to place by the policy alone beside a workload that it cannot read', async () => {
  await expect(read([{ policy }, { kind: 'InferenceService' }])).rejects.toThrow(
    'InferenceService is a kind of workload',
  );
});

it('divides nothing where the manifest states no count', async () => {
  expect((await read([deployment('web')])).request.replicas).toBeUndefined();
});

it('places by the policy alone beside a document that may start no pod, and says so', async () => {
  expect(await read([{ policy }, monitor])).toEqual({
    request: { policy },
    warnings: [expect.stringContaining('Prometheus holds containers')],
  });
});

it("takes the count of a request's own workload, and says when another takes its place", async () => {
  const request = { policy, workload: web };
  expect(await read([request])).toEqual({ request: { ...request, replicas: 3 }, warnings: [] });
  expect(await read([request, deployment('cache', 2)])).toMatchObject({
    request: { replicas: 2 },
    warnings: [expect.stringContaining('request is left out')],
  });
});

it.each([
  [['ocm-placement.yaml', 'web.yaml'], 'ocm-placement.yaml: Placement p is a placement policy'],
  [['karmada-policy.yaml', 'web.yaml'], 'karmada-policy.yaml: PropagationPolicy p is a placement policy'],
])('refuses %j', async (names, cause) => {
  const files = names.map((name) => join(import.meta.dirname, '../../../test/fit/inputs', name));
  await expect(readPlacementRequest(files)).rejects.toThrow(cause);
});
