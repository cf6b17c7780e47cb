// The built agent between a real API server and a real hub, with only the documented permissions.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { parseQuantity } from '#domain/kubernetes/quantity.js';
import { fleetgauge, run } from '../support/cli.js';
import { type ControlPlane, startControlPlane } from '../support/control-plane.js';
import { startEmbeddedHub } from '../support/hub.js';
import { node } from '../builders/objects.js';
import { lacks, program, REPOSITORY } from '../support/programs.js';
import type { Service } from '../support/service.js';
import { agentProcess } from './agent-process.js';
import { createPod, PODS, withdrawPermission } from './member-objects.js';

const NODE_COUNT = 'kubernetes-fleet.io/node-count';
const AVAILABLE_CPU = 'resources.kubernetes-fleet.io/available-cpu';

describe.skipIf(lacks('the agent end to end', 'etcd', 'kube-apiserver'))('the agent end to end', () => {
  let plane: ControlPlane;
  let hub: Awaited<ReturnType<typeof startEmbeddedHub>>;
  let agent: Service;
  let args: string[];
  let token: string;
  let memberToken: string;

  beforeAll(async () => {
    [plane, hub] = await Promise.all([startControlPlane(), startEmbeddedHub()]);
    await plane.applyFile('deploy/agent-rbac.yaml');
    await hub.admin.putCluster('member');
    ({ token } = await hub.admin.createToken({ role: 'agent', cluster: 'member' }));
    memberToken = await plane.serviceAccountToken('fleetgauge', 'fleetgauge-agent');
    args = [
      '--hub',
      hub.url,
      '--cluster',
      'member',
      '--kubeconfig',
      plane.kubeconfigFor({ token: memberToken }),
    ];
    agent = await agentProcess([...args, '--log-level', 'debug'], token).start();
  });
  afterAll(() => Promise.all([agent.stop(), hub.close(), plane.close()]));

  /** Such as "2 nodes, 7 CPU (stale)". */
  async function served() {
    const { properties } = await hub.admin.getCluster('member');
    const figure = (name: string, unit: string) =>
      `${Number(parseQuantity(properties[name]!.value)) / 1e9} ${unit}${properties[name]?.stale ? ' (stale)' : ''}`;
    return `${figure(NODE_COUNT, 'nodes')}, ${figure(AVAILABLE_CPU, 'CPU')}`;
  }

  const probeUrl = ({ output }: Service) => /"probes":"([^"]+)"/.exec(output)![1]!;
  async function probe(path: string) {
    const response = await fetch(probeUrl(agent) + path);
    return { status: response.status, text: await response.text() };
  }

  it('reads 0 for a cluster that really has no nodes', async () => {
    await expect.poll(served).toBe('0 nodes, 0 CPU');
    const { properties, clusterUid } = await hub.admin.getCluster('member');
    expect(properties['k8s.io/k8s-version']?.value).toMatch(/^v1\./);
    expect(clusterUid).toHaveLength(36);
    const enablements = async () => (await hub.admin.listApiEnablements('member')).items;
    await expect.poll(enablements).toContainEqual(expect.objectContaining({ groupVersion: 'batch/v1' }));
  });

  it('serves new, changed and deleted nodes and pods without waiting for a heartbeat', async () => {
    // Well under the heartbeat. The benchmark measures how soon.
    const promptly = (figures: string) => expect.poll(served, { timeout: 7000 }).toBe(figures);
    for (const name of ['a', 'b', 'c']) await plane.request('POST', '/api/v1/nodes', node(name));
    await promptly('3 nodes, 12 CPU');
    for (const name of ['one', 'two', 'three']) await createPod(plane, name, 'a', { cpu: '1' });
    await promptly('3 nodes, 9 CPU');
    await plane.request('PATCH', `${PODS}/two/status`, { status: { phase: 'Succeeded' } });
    await plane.request('DELETE', `${PODS}/three?gracePeriodSeconds=0`);
    await plane.request('DELETE', '/api/v1/nodes/c');
    await promptly('2 nodes, 7 CPU');
  });

  it('keeps the figures, stale, while pods may not be listed, and recovers unaided', async () => {
    await withdrawPermission(plane, 'pods');
    await expect.poll(served, { timeout: 60_000 }).toBe('2 nodes, 7 CPU (stale)');
    expect((await hub.admin.getCluster('member')).conditions).toContainEqual(
      expect.objectContaining({ type: 'PodsCollected', status: 'False', reason: 'Forbidden' }),
    );
    expect(await probe('/readyz')).toEqual({
      status: 503,
      text: '[+]nodes ok\n[-]pods failed: Forbidden\n[+]hub ok\n',
    });

    await createPod(plane, 'unseen', 'b', { cpu: '2' });
    await plane.request('POST', '/api/v1/nodes', node('d'));
    await expect.poll(served).toBe('3 nodes, 7 CPU (stale)');
    await plane.applyFile('deploy/agent-rbac.yaml');
    await expect.poll(served).toBe('3 nodes, 9 CPU');
  });

  it('keeps the figures, stale, while the API server is dead, and recovers unaided', async () => {
    await plane.apiServer.stop();
    await expect.poll(served).toBe('3 nodes (stale), 9 CPU (stale)');
    expect((await probe('/livez')).status).toBe(200);
    await plane.apiServer.start();
    await createPod(plane, 'later', 'd', { cpu: '1' });
    await expect.poll(served, { timeout: 60_000 }).toBe('3 nodes, 8 CPU');
  });

  it('outlasts the hub, and brings it up to date', async () => {
    await hub.service.stop();
    await createPod(plane, 'meanwhile', 'd', { cpu: '1' });
    await expect
      .poll(() => probe('/readyz'))
      .toMatchObject({ status: 503, text: expect.stringContaining('[-]hub') });
    await hub.service.start();
    await expect.poll(served).toBe('3 nodes, 7 CPU');
    await expect.poll(() => probe('/readyz')).toMatchObject({ status: 200 });
  });

  it('serves the metrics that docs/agent.md lists', async () => {
    const { text } = await probe('/metrics');
    const manual = readFileSync(join(REPOSITORY, 'docs/agent.md'), 'utf8');
    const names = (source: string, pattern: RegExp) =>
      Array.from(source.matchAll(pattern), ([, name]) => name).sort();
    expect(names(text, /^# TYPE (\w+)/gm)).toEqual(
      names(manual, /^\| `((?:fleetgauge_agent|process)_\w+)/gm),
    );
    expect(text).toContain('fleetgauge_agent_objects{section="nodes"} 3\n');
  });

  it.skipIf(lacks("the agent's metrics", 'promtool'))(
    'serves metrics that promtool finds no fault with',
    async () => {
      const { text: input } = await probe('/metrics');
      expect(await run(program('promtool'), ['check', 'metrics'], { input })).toMatchObject({
        code: 0,
        stderr: '',
      });
    },
  );

  it('refuses a taken probe port or a missing kubeconfig in one line', async () => {
    const start = (...more: string[]) =>
      fleetgauge(['agent', ...args, ...more], { env: { FLEETGAUGE_TOKEN: token } });
    expect(await start('--probe-port', new URL(probeUrl(agent)).port)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^fleetgauge: cannot serve the probes: .*already in use.*\n$/),
    });
    expect(await start('--kubeconfig', '/no/such/file')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^fleetgauge: no kubeconfig found at \/no\/such\/file.*\n$/),
    });
  });

  it('hands over to a second agent with no new revision, ends on SIGTERM, and has logged JSON without secrets', async () => {
    const { revision } = await hub.admin.getCluster('member');
    const second = await agentProcess(args, token, 'the hub is accepting snapshots').start();
    onTestFinished(async () => void (await second.stop()));
    expect(await agent.stop('SIGTERM')).toBe(0);
    await sleep(1000);
    expect((await hub.admin.getCluster('member')).revision).toBe(revision);

    const lines = agent.output.trim().split('\n');
    expect(lines.map((line) => JSON.parse(line) as unknown).at(-1)).toMatchObject({ msg: 'agent stopped' });
    for (const secret of [token, memberToken, 'hunter2']) expect(agent.output).not.toContain(secret);
  });
});
