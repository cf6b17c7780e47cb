import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { dump, load } from 'js-yaml';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { Cluster, NodeList } from '#contracts/cluster.js';
import type { IssuedToken } from '#contracts/token.js';
import { fleetgauge, type RunOptions } from '../support/cli.js';
import { ADMIN_TOKEN, startEmbeddedHub, type TestHub } from '../support/hub.js';
import { node, pod } from '../builders/objects.js';
import { recordedCase } from '../support/recorded-cases.js';
import { freePort, until } from '../support/service.js';

let hub: TestHub;
const cli = (args: string, { env, input }: RunOptions = {}) =>
  fleetgauge(args, { input, env: { FLEETGAUGE_HUB: hub.url, FLEETGAUGE_TOKEN: ADMIN_TOKEN, ...env } });
const rows = async (args: string) =>
  (await cli(args)).stdout
    .trimEnd()
    .split('\n')
    .map((line) => line.split(/ {3,}/));
const collected = (name: string) => until(name, async () => (await hub.admin.getCluster(name)).resources.cpu);

const nodes = [
  { kind: 'Node', ...node('n1', { 'nvidia.com/gpu': '2' }) },
  { kind: 'Node', ...node('n2', {}, { unschedulable: true }) },
];
const pods = [{ kind: 'Pod', ...pod('n1', { cpu: '3', memory: '1536Mi', 'nvidia.com/gpu': '1' }) }];
const AGE = expect.stringMatching(/^\d+s$/);

beforeAll(async () => {
  hub = await startEmbeddedHub(['--stale-after', '10m']);
  await hub.admin.putCluster('small', { labels: { set: 'read' } });
  await hub.admin.putCluster('unheard', { labels: { set: 'read' } });
  await hub.admin.pushSnapshot('small', { nodes: { items: nodes }, pods: { items: pods } });
  await collected('small');
});
afterAll(() => hub.close());

describe('get and describe', () => {
  test('a table has readable figures with their age, and a dash for what was never observed', async () => {
    expect(await rows('get clusters -l set=read')).toEqual([
      ['NAME', 'STATUS', 'NODES', 'CPU', 'MEMORY', 'GPU', 'OBSERVED'],
      ['small', 'Ready', '2/2', '3/8 (37%)', '1.5Gi/32Gi (4%)', '1/2 (50%)', AGE],
      ['unheard', 'NeverReported', '-', '-', '-', '-', 'never'],
    ]);
    expect(await rows('get nodes --cluster small --no-headers')).toEqual([
      ['n1', 'Ready', '3/4 (75%)', '1.5Gi/16Gi (9%)', '1/2 (50%)', AGE],
      ['n2', 'Ready,SchedulingDisabled', '0/4 (0%)', '0/16Gi (0%)', '-', AGE],
    ]);
  });

  test("JSON and YAML hold the API's exact values", async () => {
    const cluster = await hub.admin.getCluster('small');
    expect(JSON.parse((await cli('get cluster small -o json')).stdout)).toEqual(cluster);
    expect(load((await cli('get -oyaml cluster/small')).stdout)).toEqual(cluster);
  });

  test('-o name and -o wide', async () => {
    expect((await cli('get clusters -l set=read -o name')).stdout).toBe('cluster/small\ncluster/unheard\n');
    expect((await rows('get cluster small -o wide'))[1]).toEqual(
      expect.arrayContaining(['1/220 (0%)', 'set=read']),
    );
  });

  test('nodes of all clusters come with a warning for a cluster that has not reported', async () => {
    const { stdout, stderr } = await cli('get nodes -l kubernetes.io/hostname=n2');
    expect(stdout).toMatch(/^CLUSTER +NAME.*\nsmall +n2 /);
    expect(stderr).toContain('Warning: unheard: ');
  });

  test('describe shows what the figures leave out', async () => {
    await hub.admin.putCluster('cut');
    await hub.admin.pushSnapshot('cut', {
      nodes: { items: nodes },
      pods: { items: [] },
      warnings: ['Node n1 was cut down'],
    });
    await collected('cut');
    expect(await rows('describe cluster cut')).toContainEqual(['Warnings:', 'Node n1 was cut down']);
    await hub.admin.deleteCluster('cut');
  });

  test('describe shows every figure of a resource', async () => {
    expect(await rows('describe cluster small')).toContainEqual([
      '  cpu',
      '8',
      '8',
      '3 (37%)',
      '5 (62%)',
      '1 (12%)',
      '0',
      '1 (12%)',
      '0',
      '1',
    ]);
  });
});

describe('push', () => {
  test("gzipped files and YAML on standard input give kube-scheduler's figures, with the token from join", async () => {
    const recorded = recordedCase('mixed-20');
    const { stdout } = await cli('join recorded --label a=b --stale-after 1h');
    expect(stdout).toContain(` fleetgauge agent --hub ${hub.url} --cluster recorded\n`);
    const file = join(recorded.folder, 'pods.json.gz');
    const pushed = await cli(`push --cluster recorded --kubernetes-version v1.34.3 -f - -f ${file}`, {
      env: { FLEETGAUGE_TOKEN: /^FLEETGAUGE_TOKEN=(\S+)/.exec(stdout)![1] },
      input: dump(recorded.nodes),
    });
    expect(pushed).toMatchObject({ code: 0, stdout: expect.stringContaining('20 nodes, 110 pods') });
    await collected('recorded');
    const { items } = JSON.parse((await cli('get nodes --cluster recorded -o json')).stdout) as NodeList;
    expect(
      Object.fromEntries(items.map(({ name, requested }) => [name, parseInt(requested.cpu ?? '0')])),
    ).toEqual(
      Object.fromEntries(
        Object.entries(recorded.scheduler.nodes).map(([name, { requested }]) => [name, requested.cpu ?? 0]),
      ),
    );
    expect(await hub.admin.getCluster('recorded')).toMatchObject({
      labels: { a: 'b' },
      staleAfter: '1h',
      properties: { 'k8s.io/k8s-version': { value: 'v1.34.3' } },
    });
  });

  test('nodes without pods leave the figures kept and stale, until --allow-empty says there are none', async () => {
    await hub.admin.putCluster('partial');
    await cli('push --cluster partial -f -', { input: JSON.stringify([...nodes, ...pods]) });
    const input = JSON.stringify(nodes);
    expect(await cli('push --cluster partial -f -', { input })).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('holds no pods'),
    });
    const row = async () => (await cli('get cluster partial')).stdout;
    await expect.poll(row).toMatch(/Ready,PodsNotCollected .* 3\/8 .*\(stale\)/);
    await cli('push --cluster partial --allow-empty pods -f -', { input });
    await expect.poll(row).toMatch(/Ready .* 0\/8 .*\ds\n/);
  });

  test('a file that is cut short sends nothing, and an unregistered cluster is told how to join', async () => {
    const input = readFileSync(join(recordedCase('mixed-20').folder, 'pods.json.gz')).subarray(0, 5000);
    expect(await cli('push --cluster unheard -f -', { input })).toMatchObject({
      code: 1,
      stderr: 'fleetgauge: standard input: the gzip data is cut short\n',
    });
    expect((await hub.admin.getCluster('unheard')).lastHeartbeatTime).toBeUndefined();
    expect(await cli('push --cluster new -f -', { input: JSON.stringify(nodes) })).toMatchObject({
      code: 5,
      stderr: expect.stringContaining('fleetgauge join new'),
    });
  });
});

describe('managing', () => {
  test('label and taint commands that run at once lose no edit', async () => {
    await hub.admin.putCluster('contended');
    const keys = ['a', 'b', 'c'];
    await Promise.all(
      keys.flatMap((key) => [
        cli(`label cluster contended ${key}=1`),
        cli(`taint cluster contended ${key}:NoSchedule`),
      ]),
    );
    const { labels, taints } = await hub.admin.getCluster('contended');
    expect([Object.keys(labels), taints.map(({ key }) => key)]).toEqual([keys, keys]);
    await hub.admin.deleteCluster('contended');
  });

  test('label, taint and a second join keep what they do not name; delete removes the cluster', async () => {
    await cli('join edited --label a=1,b=2');
    await cli('taint cluster edited gpu=yes:NoSchedule');
    await cli('label cluster edited b- c=3');
    await cli('join edited --label d=4');
    const { labels, taints } = JSON.parse((await cli('get cluster edited -o json')).stdout) as Cluster;
    expect(labels).toEqual({ a: '1', c: '3', d: '4' });
    expect(taints).toEqual([{ key: 'gpu', value: 'yes', effect: 'NoSchedule' }]);
    expect((await cli('delete cluster/edited')).stdout).toBe('cluster/edited deleted\n');
    expect((await cli('label cluster edited a=1')).code).toBe(5);
    expect((await cli('delete cluster edited --ignore-not-found')).code).toBe(0);
  });

  test('rebind lets another cluster report under the name', async () => {
    await hub.admin.putCluster('rebuilt');
    const report = (clusterUid: string) => hub.admin.pushSnapshot('rebuilt', { clusterUid });
    await report('old');
    await expect(report('new')).rejects.toMatchObject({ status: 409 });
    await cli('rebind cluster rebuilt');
    expect(await report('new')).toEqual({ accepted: true });
  });

  test('a token works within its role, is listed without its secret, and stops when revoked', async () => {
    const { id, token } = JSON.parse(
      (await cli('token create --role reader --expires-in 30d -o json')).stdout,
    ) as IssuedToken;
    const env = { FLEETGAUGE_TOKEN: token };
    expect((await cli('get clusters', { env })).code).toBe(0);
    expect((await cli('delete cluster small', { env })).code).toBe(4);
    expect(await rows('token list')).toContainEqual([
      id,
      'reader',
      '<none>',
      AGE,
      '29d',
      '<none>',
      expect.stringMatching(/^\d+s$/),
    ]);
    await cli(`token revoke ${id}`);
    expect((await cli('get clusters', { env })).code).toBe(4);
  });
});

test.each([
  ['get clusters -l a==b=c', 1, 'labelSelector'],
  ['get pods', 2, 'expected a kind'],
  ['get clusters -o xml', 2, 'json, yaml, wide, name'],
  ['get tokens -l a=b', 2, 'does not apply'],
  ['get cluster nowhere', 5, 'nowhere'],
])('%s exits with %i and one line on standard error', async (args, code, message) => {
  const result = await cli(args);
  expect(result).toEqual({ code, stdout: '', stderr: expect.stringMatching(/^.*\n$/) });
  expect(result.stderr).toContain(message);
});

test('a hub out of reach exits with 3', async () => {
  expect((await cli(`get clusters --hub http://127.0.0.1:${await freePort()}`)).code).toBe(3);
});
