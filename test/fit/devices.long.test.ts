// The hub's count of pods with DRA devices, fed by the real agent, against what kube-scheduler binds.
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { ResourceClaim } from '#domain/kubernetes/device-objects.js';
import { SAMPLE_DEVICE, SELECTOR_CASES } from '../builders/device-selectors.js';
import {
  allocatedClaim,
  claim,
  claimingPod,
  claimSpec,
  claimTemplate,
  device,
  exactly,
  GPU,
  slice,
} from '../builders/devices.js';
import { node } from '../builders/objects.js';
import { fleetgauge } from '../support/cli.js';
import { ADMIN_TOKEN, BINARY, cleanEnvironment } from '../support/hub.js';
import { lacks } from '../support/programs.js';
import { Service, until } from '../support/service.js';
import { CLASSES, randomDeviceCluster } from './random-devices.js';
import { fitSeeds, type SchedulerRig, startSchedulerRig, Tally } from './scheduler-rig.js';

const CLUSTER = 'member';
const DRA = '/apis/resource.k8s.io/v1';
const GATES = ['--feature-gates=DRAExtendedResource=true,DRAPartitionableDevices=true'];
/** The scheduler has not yet seen the pod's claim, or the claim's allocation. */
const TOO_EARLY = /not found|not created yet|in the process of being allocated/;

interface Created {
  kind: string;
  metadata: { name: string; namespace?: string };
  status?: object;
}

interface Replica {
  metadata: { name: string };
  spec: { nodeName?: string };
  status: { conditions?: { message?: string }[] };
}

const PROGRAMS = ['etcd', 'kube-apiserver', 'kube-scheduler', 'kube-controller-manager'] as const;

describe.skipIf(lacks('the differential test of devices', ...PROGRAMS))('fit with devices', () => {
  let rig: SchedulerRig;
  let agent: Service;
  const tally = new Tally();

  beforeAll(async () => {
    rig = await startSchedulerRig({
      controllers: ['resourceclaim-controller'],
      apiServerArgs: GATES,
      schedulerArgs: GATES,
    });
    const { plane, hub } = rig;
    for (const each of CLASSES) await create(each);
    await hub.admin.putCluster(CLUSTER);
    const { token } = await hub.admin.createToken({ role: 'agent', cluster: CLUSTER });
    const args = [BINARY, 'agent', '--hub', hub.url, '--cluster', CLUSTER, '--kubeconfig', plane.kubeconfig];
    const hasReported = async () => (await hub.admin.getCluster(CLUSTER)).devices?.classes;
    const env = cleanEnvironment({ FLEETGAUGE_TOKEN: token });
    agent = await new Service(process.execPath, args, hasReported, { env }).start();
  });

  afterAll(async () => {
    await agent?.stop();
    await rig?.close();
    tally.print('devices');
  });

  const addNamespace = (name: string) =>
    rig.plane.apply({
      apiVersion: 'v1',
      kind: 'Namespace',
      metadata: { name, labels: { 'resource.kubernetes.io/admin-access': 'true' } },
    });

  async function create({ kind, metadata, status, ...rest }: Created) {
    const scope = metadata.namespace ? `/namespaces/${metadata.namespace}` : '';
    const path = `${DRA}${scope}/${kind.toLowerCase()}${kind.endsWith('s') ? 'es' : 's'}`;
    await rig.plane.request('POST', path, { kind, metadata, ...rest });
    if (status) await rig.plane.request('PATCH', `${path}/${metadata.name}/status`, { status });
  }

  const fitOf = async (workload: object[], namespace: string) =>
    (await rig.hub.admin.fit({ workload, namespace })).clusters[0]!;

  /** Each kind is watched in order, so once the hub shows the last object of each, it has them all. */
  async function load(marker: string, nodes: ReturnType<typeof node>[], objects: Created[]) {
    const { plane, hub } = rig;
    for (const path of ['/api/v1/nodes', `${DRA}/resourceslices`, `${DRA}/namespaces/running/resourceclaims`])
      await plane.request('DELETE', path);
    for (const each of nodes) await plane.request('POST', '/api/v1/nodes', each);
    for (const each of objects) await create(each);
    const markers = [claim(marker, {}, 'default'), claimTemplate(marker, {}, 'default')];
    const driver = `${marker}.example.com`;
    for (const each of [...markers, slice(marker, [device('marker')], { driver, nodeName: 'none' })])
      await create(each);
    await until(`the hub to show ${marker}`, async () => {
      const { items } = await hub.admin.listNodes(CLUSTER);
      return (
        items.some(({ name }) => name === nodes.at(-1)!.metadata.name) &&
        (await hub.admin.getCluster(CLUSTER)).devices?.drivers[driver] &&
        (await fitOf([claimingPod(markers)], 'default')).replicas! > 0
      );
    });
  }

  /** Gives why the replica was not bound, if it was not. */
  async function addReplica(namespace: string, spec: object) {
    const { plane } = rig;
    const path = `/api/v1/namespaces/${namespace}/pods`;
    const { metadata } = await plane.request<Replica>('POST', path, {
      metadata: { generateName: 'replica-' },
      spec,
    });
    const { message } = await until('the scheduler to decide', async () => {
      const { spec, status } = await plane.request<Replica>('GET', `${path}/${metadata.name}`);
      return spec.nodeName ? { message: undefined } : status.conditions?.[0];
    });
    if (message) await plane.request('DELETE', `${path}/${metadata.name}?gracePeriodSeconds=0`);
    return message;
  }

  /** The controller would do this for most claims, but leaves those of extended resources to the garbage collector. */
  async function giveDevicesBack(namespace: string) {
    const path = `${DRA}/namespaces/${namespace}/resourceclaims`;
    const { items } = await rig.plane.request<{ items: ResourceClaim[] }>('GET', path);
    for (const { metadata } of items.filter(({ status }) => status?.allocation)) {
      const cleared = { status: { allocation: null, reservedFor: null } };
      await rig.plane.request('PATCH', `${path}/${metadata.name}/status`, cleared).catch((error: Error) => {
        if (!error.message.includes(': 404 ')) throw error;
      });
    }
  }

  /** One at a time: with several in flight, kube-scheduler 1.34 can give a device away twice. */
  async function countBound(namespace: string, spec: object, most = Infinity) {
    let [bound, refusals, stop] = [0, 0, ''];
    // A second refusal shows that the first did not come from a cache that lagged.
    while (refusals < 2 && bound < most) {
      stop = (await addReplica(namespace, spec)) ?? '';
      if (!stop) [bound, refusals] = [bound + 1, 0];
      // Whether the scheduler comes upon an invalid pool depends on the random order in which it takes the pools.
      else if (!TOO_EARLY.test(stop)) refusals += stop.includes('is invalid') ? 0.2 : 1;
    }
    await rig.plane.request('DELETE', `/api/v1/namespaces/${namespace}/pods?gracePeriodSeconds=0`);
    await giveDevicesBack(namespace);
    return { bound, stop };
  }

  it.each(fitSeeds(2))('equals what kube-scheduler binds, on seed %i', async (seed) => {
    const { nodes, slices, claims, workloads } = randomDeviceCluster(seed);
    for (const name of ['running', ...workloads.map(({ namespace }) => namespace)]) await addNamespace(name);
    const inCluster = workloads.flatMap(({ sources, isGiven }) => (isGiven ? [] : sources));
    await load(`seed-${seed}`, nodes, [...slices, ...claims, ...inCluster]);
    const answers = await Promise.all(
      workloads.map(({ pod, sources, isGiven, namespace }) =>
        fitOf([pod, ...(isGiven ? sources : [])], namespace),
      ),
    );

    for (const [index, { theme, pod, sources, isGiven, namespace }] of workloads.entries()) {
      const answer = answers[index]!;
      if (isGiven) for (const each of sources) await create(each);
      const { bound, stop } = await countBound(namespace, pod.spec);
      const story = JSON.stringify({
        theme,
        answer,
        bound,
        stop,
        spec: pod.spec,
        sources: sources.map((each) => ({ ...each, status: undefined })),
      });
      // These two name something that holds on this control plane.
      const doubts = answer.notEvaluated.filter((note) => !/^adminAccess|Kubernetes 1\.34 gives/.test(note));
      tally.add(answer.replicas!, bound, doubts.length > 0);
      if (doubts.length === 0) expect.soft(answer.replicas, story).toBe(bound);
      else if (answer.orderDependent) expect.soft(answer.replicas! > 0, story).toBe(bound > 0);
      else expect.soft(answer.replicas, story).toBeLessThanOrEqual(bound);
    }
  });

  it('has selectors come out as the unit tests expect', async () => {
    await addNamespace('selectors');
    await load('selectors', [node('one')], [slice('one', [SAMPLE_DEVICE])]);
    for (const [index, [expression, verdict]] of SELECTOR_CASES.entries()) {
      const source = claimTemplate(`case-${index}`, claimSpec([exactly({}, expression)]), 'selectors');
      await create(source);
      const { spec } = claimingPod([source], {}, { containers: [{ name: 'app', image: 'app' }] });
      const { bound, stop } = await countBound('selectors', spec, 1);
      expect
        .soft(stop.includes('CEL runtime error') ? 'error' : bound === 1, `${expression}: ${stop}`)
        .toBe(verdict);
    }
  });

  it('binds more pods than there are devices for an implicit resource name, and the answer warns', async () => {
    await addNamespace('implicit');
    await load('implicit', [node('two')], [slice('two', [device('gpu-0', { model: 'H100' })])]);
    const resources = { limits: { 'deviceclass.resource.kubernetes.io/big': 1 } };
    const pod = claimingPod([], {}, { containers: [{ name: 'app', image: 'app', resources }] });
    expect(await countBound('implicit', pod.spec, 2)).toMatchObject({ bound: 2 });
    expect(await fitOf([pod], 'implicit')).toMatchObject({
      replicas: 1,
      notEvaluated: [expect.stringContaining('1.35')],
    });
  });

  it("shows the devices in the cluster's figures, in `describe` and in the metrics", async () => {
    const gpus = ['H100', 'H100', 'A100'].map((model, index) => device(`gpu-${index}`, { model }));
    const used = allocatedClaim('used', 'three', ['gpu-0'], { namespace: 'running' });
    await addNamespace('running');
    await load('figures', [node('three')], [slice('three', gpus), used]);
    const { admin, url } = rig.hub;
    expect((await admin.getCluster(CLUSTER)).devices).toMatchObject({
      drivers: { [GPU]: { total: 3, allocated: 1, available: 2 } },
      classes: { big: { total: 2, allocated: 1, available: 1 } },
      stale: false,
    });
    const env = { FLEETGAUGE_HUB: url, FLEETGAUGE_TOKEN: ADMIN_TOKEN };
    expect((await fleetgauge(`describe cluster ${CLUSTER}`, { env })).stdout).toMatch(
      /class big +2 +1 +1 +\d+/,
    );
    const scrape = await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${ADMIN_TOKEN}` } });
    expect((await scrape.text()).split('\n')).toEqual(
      expect.arrayContaining([
        `fleetgauge_cluster_driver_devices{cluster="member",driver="${GPU}"} 3`,
        'fleetgauge_cluster_class_devices_available{cluster="member",class="big"} 1',
        'fleetgauge_cluster_stale{cluster="member",figures="devices"} 0',
      ]),
    );
  });
});
