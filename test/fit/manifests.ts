import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import { beforeAll, expect, it } from 'vitest';
import { fitAnswerSchema } from '#contracts/fit.js';
import { placementSchema } from '#contracts/placement.js';
import { grantedReservationSchema } from '#contracts/reservation.js';
import { sizedCluster } from '../builders/objects.js';
import { template } from '../builders/workloads.js';
import { fixed } from '../scheduling/scene.js';
import type { BlackBox } from '../support/black-box.js';
import { fleetgauge } from '../support/cli.js';
import { ADMIN_TOKEN } from '../support/hub.js';

const INPUTS = join(import.meta.dirname, 'inputs');
const documentsIn = (file: string) => loadAll(readFileSync(join(INPUTS, file), 'utf8'));
const MODEL_LEFT_OUT = 'InferenceService m is a kind of workload that cannot be read, and is left out';

/** The files in inputs/, on clusters of two empty 4-CPU nodes. */
export function manifests(box: BlackBox) {
  beforeAll(async () => {
    for (const name of ['two', 'other']) {
      await box.admin.putCluster(name);
      await box.push(name, sizedCluster(2));
    }
  });
  const fit = async (workload: object) =>
    fitAnswerSchema.parse(await box.admin.fit({ workload, clusters: ['two'] }));
  const place = async (request: object) =>
    placementSchema.parse(await box.admin.place({ policy: fixed('two', 'other'), ...request }));
  const shares = async (request: object) => (await place(request)).selected.map(({ replicas }) => replicas);
  const cli = (line: string) =>
    fleetgauge(line, { cwd: INPUTS, env: { FLEETGAUGE_HUB: box.hub.url, FLEETGAUGE_TOKEN: ADMIN_TOKEN } });

  it('says what was counted, and how many copies of it fit', async () => {
    expect(await fit(documentsIn('volcano-job.yaml'))).toEqual({
      workload: { podSets: [{ name: 'w', count: 2, requests: { cpu: '1000m' } }] },
      clusters: [expect.objectContaining({ replicas: 8, copies: 4 })],
    });
    const scaledToZero = { kind: 'Deployment', spec: { replicas: 0, template: template({ cpu: 1 }) } };
    const [{ replicas, copies } = {}] = (await fit(scaledToZero)).clusters;
    expect([replicas, copies]).toEqual([8, undefined]);
  });

  it('finds no room for a Ray cluster that needs GPUs, whatever is beside it', async () => {
    const { workload, clusters, warnings } = await fit(documentsIn('ray-beside-cache.yaml'));
    expect(workload.podSets).toEqual([
      { name: 'r-head', count: 1, requests: { cpu: '1000m' } },
      { name: 'r-gpu', count: 4, requests: { 'nvidia.com/gpu': '8' } },
      { name: 'cache', count: 1, requests: { cpu: '100m' } },
    ]);
    expect([clusters[0]!.copies, clusters[0]!.replicas, warnings]).toEqual([0, undefined, undefined]);
  });

  it('rejects a cluster that has no room for a JobSet', async () => {
    const { selected, rejected } = await place({
      policy: fixed('two'),
      workload: documentsIn('jobset.yaml'),
    });
    expect(selected).toEqual([]);
    expect(rejected.find(({ name }) => name === 'two')!.reasons.join()).toMatch(/insufficient/);
  });

  it('counts two Deployments together', async () => {
    const { workload, clusters } = await fit(documentsIn('two-deployments.yaml'));
    expect(workload.podSets.map(({ name }) => name)).toEqual(['api', 'cache']);
    expect([clusters[0]!.copies, clusters[0]!.replicas]).toEqual([2, undefined]);
  });

  it("names Knative's sidecar", async () => {
    expect((await fit(documentsIn('knative-service.yaml'))).clusters).toMatchObject([
      { replicas: 8, notEvaluated: [expect.stringContaining('queue-proxy')] },
    ]);
  });

  it.each([
    ['typo-nodeselector.yaml', 'nodeselector'],
    ['typo-requests-outdented.yaml', 'containers[0].requests'],
    ['typo-resource.yaml', 'containers[0].resource'],
  ])('refuses %s', async (file, field) => {
    const { json } = await box.send('POST', '/v1/fit', { workload: documentsIn(file) });
    expect(json).toMatchObject({
      status: 400,
      errors: [
        {
          field: `workload[0].spec.template.spec.${field}`,
          message: expect.stringContaining('in Deployment w'),
        },
      ],
    });
  });

  it('warns of a workload that it cannot read, in a fit, a placement and a reservation', async () => {
    const workload = documentsIn('model-beside-cache.yaml');
    const podSets = [{ name: 'cache', count: 1, requests: { cpu: '100m' } }];
    const { warnings, ...reservation } = grantedReservationSchema.parse(
      await box.admin.reserve({ cluster: 'two', workload, replicas: 2 }),
    );
    expect(await box.admin.getReservation(reservation.id)).toEqual(reservation);
    await box.admin.releaseReservation(reservation.id);
    for (const answer of [await fit(workload), await place({ workload }), { ...reservation, warnings }]) {
      expect(answer).toMatchObject({ workload: { podSets }, warnings: [MODEL_LEFT_OUT] });
    }
  });

  it("divides the workload's count only where the request needs one", async () => {
    const workload = documentsIn('web.yaml');
    expect(await shares({ workload })).toEqual([undefined, undefined]);
    expect(await shares({ workload, division: 'FreeRoom' })).toEqual([2, 1]);
    const daemonSet = { kind: 'DaemonSet', spec: { template: template({ cpu: 1 }) } };
    await expect(place({ workload: daemonSet, reserve: {} })).rejects.toThrow('needs replicas too');
  });

  it('warns when an Indexed Job is split', async () => {
    const spec = { completionMode: 'Indexed', completions: 4, template: template({ cpu: 1 }) };
    const request = { workload: { kind: 'Job', metadata: { name: 'train' }, spec }, replicas: 4 };
    expect((await place(request)).warnings).toEqual([
      expect.stringMatching(/^Job train is Indexed.* 2 clusters/),
    ]);
    for (const division of ['Aggregated', 'Duplicated']) {
      expect((await place({ ...request, division })).warnings).toBeUndefined();
    }
  });

  it('never splits a gang', async () => {
    const request = { workload: documentsIn('volcano-job.yaml'), replicas: 2 };
    await expect(place(request)).rejects.toThrow('Job v is a gang');
    expect(await shares({ ...request, policy: fixed('two') })).toEqual([2]);
    expect(await shares({ ...request, division: 'Duplicated' })).toEqual([2, 2]);
  });

  it.concurrent.each([
    [
      'fit --cluster two -f two-deployments.yaml --workload api',
      /two +8 /,
      'Workload api: 1 pod requesting cpu=1\n',
    ],
    ['fit --cluster two -f two-deployments.yaml --workload deployment/cache', /two +4 /, 'Workload cache'],
    [
      'fit --cluster two -f volcano-job.yaml',
      /FITS +COPIES.*\ntwo +8 +4 /,
      '2 pods, each requesting cpu=1\n',
    ],
    [
      'fit --cluster two -f model-beside-cache.yaml -o json',
      /"warnings": \[\s+"InferenceService m /,
      MODEL_LEFT_OUT,
    ],
    ['fit --cluster two -f two-deployments.yaml --workload api --workload cache -o json', /"copies": 2/, ''],
    [
      'fit --cluster two -f volcano-job.yaml --topology-key kubernetes.io/hostname --include assignment,preemption',
      /COPIES +WITHIN .*\ntwo +8 +4 +\S+ \(2\), \S+ \(2\) [^]*Node affinity for one copy in two:\n {2}w: .*"In"/,
      '2 pods',
    ],
    ['place -f crp-two.yaml job-completions.yaml', /two +0 +2 +8 /, 'Workload train: 2 pods'],
  ])('runs %s', async (line, stdout, stderr) => {
    expect(await cli(line)).toEqual({
      code: 0,
      stdout: expect.stringMatching(stdout),
      stderr: expect.stringContaining(stderr),
    });
  });

  it('reserves one replica of a Deployment that states no count', async () => {
    expect((await cli('place -f crp-two.yaml no-replicas.yaml --reserve 5m')).stdout).toMatch(
      /two +0 +1 +8 /,
    );
    expect((await box.admin.listReservations({ cluster: 'two' })).items).toMatchObject([
      { replicas: 1, workload: { podSets: [{ name: 'w', count: 1 }] } },
    ]);
  });
}
