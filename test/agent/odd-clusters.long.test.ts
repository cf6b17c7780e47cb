// States that a real API server can get into, and that must not freeze or falsify a cluster's figures.
import { cpSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { node } from '../builders/objects.js';
import { fleetgauge } from '../support/cli.js';
import { type ControlPlane, startControlPlane } from '../support/control-plane.js';
import { ADMIN_TOKEN, startEmbeddedHub } from '../support/hub.js';
import { lacks } from '../support/programs.js';
import { scratchFiles } from '../support/scratch-files.js';
import { until } from '../support/service.js';
import { agentProcess } from './agent-process.js';
import { recordedAgent } from './in-process.js';
import { createPod, PODS, serveHyperNodes } from './member-objects.js';

const save = scratchFiles();
const many = (count: number, prefix: string, value: string) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`${prefix}${index}`, value]));

async function createOddObjects(plane: ControlPlane) {
  const long = 'x'.repeat(2000);
  const resources = { ...many(1100, 'a.example/r', '1'), [`a.example/${long}`]: '1', cpu: '8', pods: '110' };
  await plane.request('POST', '/api/v1/nodes', {
    metadata: { name: 'odd', labels: { ...many(4097, 'l', 'v'), 'topology.kubernetes.io/zone': 'a' } },
    status: {
      capacity: { ...resources, memory: '1e99' },
      conditions: [{ type: long }, { type: 'Ready', status: 'True' }],
    },
  });
  const create = (name: string, metadata: object, container: object) =>
    plane.request('POST', PODS, {
      metadata: { name, ...metadata },
      spec: {
        nodeName: 'odd',
        containers: [{ name: 'app', image: 'app', resources: { requests: { cpu: '1' } }, ...container }],
      },
    });
  await create('odd-labels', { labels: many(4097, 'l', 'v') }, {});
  await create(
    'odd-owner',
    { ownerReferences: [{ apiVersion: 'v1', kind: 'X', name: long, uid: '1', controller: true }] },
    {},
  );
  await create('odd-port', {}, { ports: [{ containerPort: 80, hostPort: 80, hostIP: long }] });
  await create(
    'odd-request',
    {},
    {
      resources: {
        requests: { cpu: '1', 'ephemeral-storage': '1e99' },
        limits: many(1100, 'a.example/r', '1'),
      },
    },
  );
  await create('odd-status', {}, {});
  const containerStatuses = [{ name: 'app', resources: { requests: { cpu: '-1' } } }];
  await plane.request('PATCH', `${PODS}/odd-status/status`, { status: { containerStatuses } });

  const metadata = { name: 'odd', namespace: 'kube-public' };
  await plane.apply({
    apiVersion: 'v1',
    kind: 'ResourceQuota',
    metadata,
    spec: { hard: many(1100, 'count/r.example', '1') },
  });
  await plane.apply({
    apiVersion: 'v1',
    kind: 'LimitRange',
    metadata,
    spec: { limits: [{ type: 'Pod', min: { cpu: '-1' } }] },
  });
  await serveHyperNodes(plane);
  const members = [
    { type: 'Node', selector: { labelMatch: { matchExpressions: [{ key: 'a', operator: 'Near' }] } } },
  ];
  const hyperNode = {
    apiVersion: 'topology.volcano.sh/v1alpha1',
    kind: 'HyperNode',
    metadata: { name: 'odd' },
  };
  await until('the API', () => plane.apply({ ...hyperNode, spec: { tier: 1, members } }));
}

describe.skipIf(lacks('the agent and odd clusters', 'etcd', 'kube-apiserver'))('the agent', () => {
  let plane: ControlPlane;
  beforeAll(async () => {
    plane = await startControlPlane();
    await createOddObjects(plane);
  });
  afterAll(() => plane.close());

  it('counts every object that the API server accepted, as does push', async () => {
    const hub = await startEmbeddedHub();
    onTestFinished(() => hub.close());
    await Promise.all(['watched', 'pushed'].map((name) => hub.admin.putCluster(name)));
    const { token } = await hub.admin.createToken({ role: 'agent', cluster: 'watched' });
    const agent = await agentProcess(
      ['--hub', hub.url, '--cluster', 'watched', '--kubeconfig', plane.kubeconfig],
      token,
    ).start();
    onTestFinished(() => agent.stop().then());

    const paths = ['nodes', 'pods', 'resourcequotas', 'limitranges'].map((plural) => `/api/v1/${plural}`);
    const dumps = await Promise.all(
      paths.map(async (path) => save(await plane.request<object>('GET', path))),
    );
    const pushed = await fleetgauge(['push', '--hub', hub.url, '--cluster', 'pushed', '-f', ...dumps], {
      env: { FLEETGAUGE_TOKEN: ADMIN_TOKEN },
    });
    expect(pushed).toMatchObject({ code: 0, stderr: expect.stringContaining('Node odd was cut down') });

    for (const name of ['watched', 'pushed']) {
      await expect
        .poll(() => hub.admin.getCluster(name))
        .toMatchObject({
          resources: { cpu: { allocatable: '8000m', requested: '5000m' }, pods: { requested: '5' } },
          warnings: expect.arrayContaining([expect.stringContaining('Node odd was cut down')]),
        });
      expect(
        (await hub.admin.listNodes(name, { labelSelector: 'topology.kubernetes.io/zone=a' })).items,
      ).toHaveLength(1);
    }
    expect(agent.output).toContain('"object":"default/odd-labels"');
    expect(agent.output).not.toContain('rejected');
  });

  it('says what it cut for as long as the object is there, without the names of pods', async () => {
    const hub = await recordedAgent(plane.kubeconfig, { optionalWait: 60_000 });
    await until('a heartbeat', () => hub.received.length >= 2);
    const labels = 'a pod in namespace default on node odd was cut down (labels: kept 4096 of 4097)';
    const warnings = () => hub.latest()!.warnings!;
    expect(warnings()).toEqual([
      expect.stringMatching(
        /^Node odd was cut down \(labels: kept 4096 of 4098; capacity: kept 1024 of 1104/,
      ),
      labels,
      expect.stringContaining('(name: kept 1024 of 2000 characters)'),
      expect.stringContaining('(hostIP: kept 1024 of 2000 characters)'),
      expect.stringContaining('requests: kept 1024 of 1102'),
      expect.stringContaining('(requests: "-1" counts as 0)'),
      'ResourceQuota kube-public/odd was cut down (hard: kept 1024 of 1100)',
      'LimitRange kube-public/odd was cut down (min: "-1" counts as 0)',
      'HyperNode odd was cut down (selector: left out, since it is not valid)',
    ]);
    expect(hub.received[0]!.text).not.toContain('odd-');
    await plane.request('DELETE', `${PODS}/odd-labels?gracePeriodSeconds=0`);
    await expect.poll(warnings).not.toContain(labels);
  });

  it('lists again when etcd has been restored to a version before the one that it watches from', async () => {
    const [data, backup] = [join(plane.folder, 'etcd'), join(plane.folder, 'backup')];
    await plane.etcd.service.stop('SIGKILL');
    cpSync(data, backup, { recursive: true });
    await plane.etcd.service.start();
    await until('the API server', () => plane.request('GET', '/api/v1/nodes'));
    // Enough that the restored cluster does not reach this version by itself.
    for (let index = 0; index < 100; index++) await createPod(plane, `lost-${index}`, 'lost', {});
    await plane.request('POST', '/api/v1/nodes', node('lost'));

    // With so long a grace, the outage by itself does not make it list again.
    const hub = await recordedAgent(plane.kubeconfig, { grace: 600_000 });
    const nodeNames = () =>
      hub.received
        .findLast(({ snapshot }) => snapshot.nodes?.items)
        ?.snapshot.nodes!.items!.map(({ metadata }) => metadata.name);
    await expect.poll(nodeNames).toEqual(['lost', 'odd']);
    await Promise.all([plane.apiServer.stop(), plane.etcd.service.stop()]);
    rmSync(data, { recursive: true });
    renameSync(backup, data);
    await plane.etcd.service.start();
    await plane.apiServer.start();
    await expect.poll(nodeNames).toEqual(['odd']);
  });
});
