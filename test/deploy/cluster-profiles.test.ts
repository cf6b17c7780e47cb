import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { type ClusterProfile, needsWrite, newProfile } from '#hub/cluster-profiles/profile.js';
import { fleetgauge } from '../support/cli.js';
import { type ControlPlane, startControlPlane } from '../support/control-plane.js';
import { ADMIN_TOKEN, startServerHub } from '../support/hub.js';
import { node, pod, sizedCluster } from '../builders/objects.js';
import { lacks } from '../support/programs.js';
import { until } from '../support/service.js';
import { CLUSTER_PROFILE_CRD } from './cluster-profile-crd.js';

const PATH = '/apis/multicluster.x-k8s.io/v1alpha1/namespaces/default/clusterprofiles';
const NODE_COUNT = 'kubernetes-fleet.io/node-count';
const AVAILABLE = 'resources.kubernetes-fleet.io/available-';
const SEVERAL_ROUNDS_MS = 1500;

describe.skipIf(
  lacks('ClusterProfile export', 'etcd', 'kube-apiserver', 'postgres', 'initdb', 'redis-server'),
)('two api processes that export ClusterProfiles', () => {
  let plane: ControlPlane;
  let hub: Awaited<ReturnType<typeof startServerHub>>;
  const all = async () => (await plane.request<{ items: ClusterProfile[] }>('GET', PATH)).items;
  const read = (name: string) => plane.request<ClusterProfile>('GET', `${PATH}/${name}`);
  const property = async (name: string, wanted: string) =>
    (await read(name)).status?.properties?.find((it) => it.name === wanted);
  const conditions = async (name: string) =>
    Object.fromEntries((await read(name)).status!.conditions!.map(({ type, status }) => [type, status]));
  const scrape = async () =>
    (await fetch(`${hub.url}/metrics`, { headers: { authorization: `Bearer ${ADMIN_TOKEN}` } })).text();
  /** The other process may have exported the snapshot before this one serves it. */
  const observedAt = (name: string) =>
    until('the figures', async () => (await hub.admin.getCluster(name)).properties[`${AVAILABLE}cpu`]);
  async function exported(name: string, size: number) {
    await hub.admin.putCluster(name);
    await hub.admin.pushSnapshot(name, sizedCluster(size));
    await expect.poll(() => property(name, NODE_COUNT)).toMatchObject({ value: String(size) });
  }

  beforeAll(async () => {
    plane = await startControlPlane();
    const flags = `--cluster-profile-namespace default --cluster-profile-interval 200ms --stale-after 10m`;
    hub = await startServerHub([...flags.split(' '), '--cluster-profile-kubeconfig', plane.kubeconfig], {
      apiCount: 2,
    });
  });
  afterAll(() => Promise.all([hub.close(), plane.close()]));

  test('say that the CRD is missing, and begin once it is there', async () => {
    await expect.poll(() => hub.service.output).toContain('install their CRD');
    expect(await scrape()).toContain('fleetgauge_profile_export_up 0');
    await plane.apply(CLUSTER_PROFILE_CRD);
    await expect.poll(scrape).toContain('fleetgauge_profile_export_up 1');
  });

  test('give no figures for a cluster that has not reported, and then all of them', async () => {
    await hub.admin.putCluster('prod');
    await expect
      .poll(() => conditions('prod'))
      .toEqual({ ControlPlaneHealthy: 'Unknown', FiguresCurrent: 'Unknown' });
    expect((await read('prod')).status?.properties).toEqual([]);

    await hub.admin.pushSnapshot('prod', {
      kubernetesVersion: 'v1.34.3',
      nodes: { items: [node('n1', { 'nvidia.com/gpu': '8', [`${'x'.repeat(230)}.io/long`]: '1' })] },
      pods: { items: [pod('n1', { cpu: '1', 'nvidia.com/gpu': '3' })] },
    });
    await expect
      .poll(() => conditions('prod'))
      .toEqual({ ControlPlaneHealthy: 'True', FiguresCurrent: 'True' });
    expect(await read('prod')).toMatchObject({
      metadata: { labels: { 'x-k8s.io/cluster-manager': 'fleetgauge' } },
      spec: { displayName: 'prod', clusterManager: { name: 'fleetgauge' } },
      status: { version: { kubernetes: 'v1.34.3' } },
    });
    const { observationTime } = await observedAt('prod');
    expect(await property('prod', `${AVAILABLE}cpu`)).toMatchObject({
      value: '3000m',
      lastObservedTime: `${observationTime.slice(0, 19)}Z`,
    });
    expect(await property('prod', `${AVAILABLE}nvidia.com/gpu`)).toMatchObject({ value: '5' });
  });

  test("carry the cluster's labels as they change, beside those that others have set", async () => {
    await hub.admin.putCluster('labelled', {
      labels: { env: 'prod', tier: '1', 'x-k8s.io/cluster-manager': 'other' },
    });
    const selected = async () =>
      (await plane.request<{ items: ClusterProfile[] }>('GET', `${PATH}?labelSelector=env%3Dprod`)).items;
    await expect.poll(selected).toMatchObject([{ metadata: { name: 'labelled' } }]);
    await plane.request(
      'PATCH',
      `${PATH}/labelled`,
      { metadata: { labels: { theirs: 'x' } } },
      'application/merge-patch+json',
    );
    await hub.admin.putCluster('labelled', { labels: { env: 'dev' } });
    await expect
      .poll(async () => (await read('labelled')).metadata.labels)
      .toEqual({ env: 'dev', theirs: 'x', 'x-k8s.io/cluster-manager': 'fleetgauge' });
    await hub.admin.deleteCluster('labelled');
  });

  test('write nothing for a heartbeat, and give stale figures the time of their last observation', async () => {
    await exported('quiet', 2);
    await sleep(SEVERAL_ROUNDS_MS);
    const writes = async () => /^fleetgauge_profile_writes_total \d+/m.exec(await scrape())![0];
    const before = [await read('quiet'), await writes()];
    await hub.admin.pushSnapshot('quiet', sizedCluster(2));
    await sleep(SEVERAL_ROUNDS_MS);
    expect([await read('quiet'), await writes()]).toEqual(before);

    const pods = { error: { reason: 'Forbidden', message: 'no' } };
    await hub.admin.pushSnapshot('quiet', { ...sizedCluster(3), pods });
    await expect.poll(() => conditions('quiet')).toMatchObject({ FiguresCurrent: 'False' });
    await until('the failure', async () => (await observedAt('quiet')).stale);
    const { observationTime } = await observedAt('quiet');
    expect(await property('quiet', `${AVAILABLE}cpu`)).toMatchObject({
      value: '8000m',
      lastObservedTime: `${observationTime.slice(0, 19)}Z`,
    });
  });

  test('keep what others add to a profile, and restore one that is deleted', async () => {
    await exported('shared', 1);
    const joined = { type: 'Joined', status: 'True', reason: 'Joined', message: '' };
    const status = {
      accessProviders: [{ name: 'oidc' }],
      conditions: [{ ...joined, lastTransitionTime: '2030-01-01T00:00:00Z' }],
    };
    await plane.request('PATCH', `${PATH}/shared/status`, { status }, 'application/merge-patch+json');
    await exported('shared', 2);
    expect((await read('shared')).status).toMatchObject({ accessProviders: [{ name: 'oidc' }] });
    expect(await conditions('shared')).toMatchObject({ Joined: 'True', ControlPlaneHealthy: 'True' });

    await plane.request('DELETE', `${PATH}/shared`);
    await expect.poll(() => property('shared', NODE_COUNT)).toMatchObject({ value: '2' });
  });

  test("remove their own profiles, and neither change nor remove another manager's", async () => {
    const labelledOnly = {
      ...newProfile('labelled', 'fleetgauge'),
      spec: { clusterManager: { name: 'other' } },
    };
    const foreign = await Promise.all(
      [newProfile('taken', 'other'), labelledOnly].map((it) => plane.request('POST', PATH, it)),
    );
    await hub.admin.putCluster('taken');
    await expect.poll(() => hub.service.output).toContain('taken by another cluster manager');
    await exported('leaving', 1);
    await hub.admin.deleteCluster('taken');
    await hub.admin.deleteCluster('leaving');
    await expect
      .poll(async () => (await all()).map(({ metadata }) => metadata.name))
      .not.toContain('leaving');
    expect(await Promise.all(['taken', 'labelled'].map(read))).toEqual(foreign);
  });

  test('export clusters whose names Kubernetes would refuse', async () => {
    const names = ['a..b', 'a.-b', `${'c'.repeat(250)}..d`];
    for (const name of names) await hub.admin.putCluster(name);
    await expect
      .poll(async () => (await all()).map(({ spec }) => spec.displayName))
      .toEqual(expect.arrayContaining(names));
  });

  test('serve as usual while that API server is down, and catch up afterwards', async () => {
    await exported('steady', 1);
    await plane.apiServer.stop();
    await expect.poll(scrape).toContain('fleetgauge_profile_export_up 0');
    await hub.admin.pushSnapshot('steady', sizedCluster(5));
    await until('the new figures', async () => {
      return (await hub.admin.getCluster('steady')).properties[NODE_COUNT]?.value === '5';
    });
    expect(await (await fetch(`${hub.url}/readyz`)).json()).toMatchObject({ status: 'ok' });
    await plane.apiServer.start();
    await expect.poll(() => property('steady', NODE_COUNT)).toMatchObject({ value: '5' });
  });
});

test('an unchanged value is written again only when a refresh is due', () => {
  const at = (minute: number) => ({
    properties: [{ name: 'a', value: '1', lastObservedTime: `2030-01-01T00:0${minute}:00Z` }],
  });
  expect(needsWrite(at(0), at(9))).toBe(false);
  expect(needsWrite(at(0), at(4), 300_000)).toBe(false);
  expect(needsWrite(at(0), at(5), 300_000)).toBe(true);
});

test.each([
  ['--demo --cluster-profile-namespace a', 'cannot be used with'],
  ['--cluster-profile-namespace a/b', 'lower-case letters'],
  ['--cluster-profile-context a', 'needs --cluster-profile-namespace'],
])('hub %s is refused', async (flags, message) => {
  expect((await fleetgauge(`hub --port 0 ${flags}`)).stderr).toContain(message);
});
