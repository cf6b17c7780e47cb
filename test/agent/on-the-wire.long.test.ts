// What the agent sends about a real API server, with only the documented permissions.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { ObjectStore } from '#agent/object-store.js';
import { PodStore } from '#agent/pod-store.js';
import type { SectionStore } from '#agent/section-store.js';
import type { FieldType } from '#domain/kubernetes/field-types.js';
import { NODE } from '#domain/kubernetes/object-fields.js';
import { POD } from '#domain/kubernetes/pod-fields.js';
import type { Node, Pod } from '#domain/kubernetes/objects.js';
import { CAPABILITIES } from '#domain/snapshot/capabilities.js';
import { OBJECT_SECTIONS } from '#domain/snapshot/sections.js';
import { groupPods } from '#domain/snapshot/identical-pods.js';
import { trimNode } from '#domain/kubernetes/trim.js';
import { wholeBody } from '#kube/body-parser.js';
import { encodingOf, PROTOBUF } from '#kube/encodings.js';
import { KubeApi } from '#kube/kube-api.js';
import { list, watch } from '#kube/list-and-watch.js';
import { type Resource, resourceOf, UNFINISHED_PODS } from '#kube/resources.js';
import { type ControlPlane, startControlPlane } from '../support/control-plane.js';
import { node } from '../builders/objects.js';
import { lacks } from '../support/programs.js';
import { scratchFiles } from '../support/scratch-files.js';
import { until } from '../support/service.js';
import { recordedAgent } from './in-process.js';
import { kubeconfigOf, startLoopbackServer } from './loopback-server.js';
import {
  createAwkwardObjects,
  createPod,
  PODS,
  serveHyperNodes,
  withdrawPermission,
} from './member-objects.js';
import { startRelay } from '../support/relay.js';

const NODES = resourceOf('nodes');

/** The paths of the described fields that none of the values has. */
function unusedFields(type: FieldType, values: unknown[], path = ''): string[] {
  if (values.length === 0) return [path];
  if (type.is === 'list') return unusedFields(type.of, values.flat(), path);
  if (type.is !== 'object') return [];
  return type.fields.flatMap(([name, field]) => {
    const inner = values
      .map((value) => (value as Record<string, unknown>)[name])
      .filter((value) => value !== undefined);
    return unusedFields(field.type, inner, `${path}.${name}`);
  });
}

const save = scratchFiles();

describe.skipIf(lacks('the agent on the wire', 'etcd', 'kube-apiserver'))('the agent on the wire', () => {
  let plane: ControlPlane;
  let token: string;
  let kubeconfig: string;
  let api: KubeApi;
  let emptyAt: string;

  beforeAll(async () => {
    plane = await startControlPlane();
    await plane.applyFile('deploy/agent-rbac.yaml');
    token = await plane.serviceAccountToken('fleetgauge', 'fleetgauge-agent');
    kubeconfig = plane.kubeconfigFor({ token });
    api = new KubeApi({ kubeconfig });
    emptyAt = await until('the permissions', () => list(api, NODES, () => undefined));
    await createAwkwardObjects(plane);
  });
  afterAll(() => Promise.all([api.close(), plane.close()]));

  async function readEveryWay<Item>(resource: Resource<Item>, newStore: () => SectionStore<Item>) {
    let decoded = 0;
    const protobuf = () => (decoded++, resource.protobuf!());
    const ways = [
      { ...resource, protobuf },
      { ...resource, protobuf: undefined },
    ].flatMap((way) => [
      (store: SectionStore<Item>) => list(api, way, (item) => store.put(item)),
      (store: SectionStore<Item>) =>
        watch(
          api,
          way,
          { resourceVersion: emptyAt, timeoutSeconds: 1, silenceMs: 30_000 },
          ({ type, object }) => {
            if (type !== 'BOOKMARK') store[type === 'DELETED' ? 'delete' : 'put'](object);
          },
        ),
    ]);
    const results = await Promise.all(
      ways.map(async (read) => {
        const store = newStore();
        await read(store);
        const { itemTexts } = store.report().section as { itemTexts: Iterable<string> };
        return spelled(Array.from(itemTexts, (text) => JSON.parse(text) as object));
      }),
    );
    expect(decoded).toBeGreaterThan(0);
    return results;
  }

  const spelled = (items: Iterable<object>) =>
    Array.from(items, (item) => JSON.stringify({ ...item, id: undefined })).sort();

  it('is tried on objects that use every described field, so that a wrong field number shows', async () => {
    const itemsAt = async (path: string) => (await plane.request<{ items: object[] }>('GET', path)).items;
    expect(unusedFields(NODE, await itemsAt('/api/v1/nodes'))).toEqual([]);
    expect(unusedFields(POD, await itemsAt('/api/v1/pods'))).toEqual([
      // Its number is tried on the init containers.
      '.spec.containers.restartPolicy',
      // An API server has these from 1.35.
      '.status.allocatedResources',
      '.status.resources',
    ]);
  });

  it('is the same from protobuf and JSON, lists and watches, as from whole objects', async () => {
    const nodes = spelled(
      (await plane.request<{ items: Node[] }>('GET', '/api/v1/nodes')).items.map(trimNode),
    );
    const pods = spelled(groupPods((await plane.request<{ items: Pod[] }>('GET', '/api/v1/pods')).items));
    expect([nodes.length, pods.length]).toEqual([2, 7]);
    expect(await readEveryWay(NODES, () => new ObjectStore('nodes'))).toEqual(Array(4).fill(nodes));
    expect(await readEveryWay(UNFINISHED_PODS, () => new PodStore())).toEqual(Array(4).fill(pods));
  });

  it('reads a protobuf page that arrives byte by byte, and takes no part of one for the whole', async () => {
    const body = await api.stream('GET', NODES.path, { accept: PROTOBUF }, () => wholeBody((whole) => whole));
    const read = (chunks: Buffer[]) => {
      const names: string[] = [];
      const parser = encodingOf(PROTOBUF, NODES.protobuf).page(({ metadata }) => names.push(metadata.name));
      for (const chunk of chunks) parser.write(chunk);
      parser.end();
      return names;
    };
    expect(read(Array.from(body, (byte) => Buffer.of(byte)))).toEqual(['awkward', 'bare']);
    // The envelope ends with two empty fields.
    for (let length = 0; length < body.length - 4; length++) {
      expect(() => read([body.subarray(0, length)])).toThrow('cut short');
    }
  });

  it('reads every page of a list', async () => {
    const whole: string[] = [];
    await list(api, UNFINISHED_PODS, ({ metadata }) => whole.push(metadata.name));
    const paged: string[] = [];
    await list(api, { ...UNFINISHED_PODS, largestPage: 3 }, ({ metadata }) => paged.push(metadata.name));
    expect(whole).toHaveLength(8);
    expect(paged).toEqual(whole);
  });

  it("starts with every section and the cluster's identity, then sends only changes and small heartbeats", async () => {
    const hub = await recordedAgent(kubeconfig, { optionalWait: 60_000 });
    await until('a heartbeat', () => hub.received.length >= 2);
    const { metadata } = await plane.request<{ metadata: { uid: string } }>(
      'GET',
      '/api/v1/namespaces/kube-system',
    );
    expect(hub.received[0]!.snapshot).toMatchObject({
      clusterUid: metadata.uid,
      kubernetesVersion: expect.stringMatching(/^v1\.\d+/),
      healthy: true,
      capabilities: CAPABILITIES,
      apiEnablements: {
        items: expect.arrayContaining([
          {
            groupVersion: 'apps/v1',
            resources: expect.arrayContaining([{ name: 'deployments', kind: 'Deployment' }]),
          },
        ]),
      },
      resourceQuotas: { items: [] },
      limitRanges: { items: [] },
      hyperNodes: { items: [] },
    });
    expect(hub.received[0]!.snapshot.pods?.items?.[0]).toMatchObject({
      metadata: { ownerReferences: [{ kind: 'Job', name: 'train' }] },
      spec: { priority: -7, nodeSelector: { disk: 'ssd' } },
    });
    expect(OBJECT_SECTIONS.filter((name) => !hub.received[0]!.snapshot[name]?.items)).toEqual([]);
    expect(hub.received[1]!.bytes).toBeLessThan(500);

    const changes = () => hub.received.map(({ snapshot }) => snapshot.pods!).filter(({ base }) => base);
    await createPod(plane, 'short-lived', 'bare', { cpu: '2' });
    await expect.poll(changes).toMatchObject([{ changed: [{ counts: [['bare', 1]] }] }]);
    await plane.request('PATCH', `${PODS}/short-lived/status`, { status: { phase: 'Failed' } });
    await expect.poll(() => changes()[1]?.removed).toEqual([changes()[0]!.changed![0]!.id]);
    expect(hub.received.map(({ text }) => text).join()).not.toMatch(/hunter2|"image"|short-lived/);
  });

  it('follows quotas and limit ranges, and loses only them without their permission', async () => {
    const hub = await recordedAgent(kubeconfig);
    await until('a snapshot', hub.latest);
    const metadata = { name: 'team', namespace: 'fleetgauge' };
    const quota = { metadata, spec: { hard: { 'requests.cpu': '2' } } };
    const range = { metadata, spec: { limits: [{ type: 'Container', defaultRequest: { cpu: '1' } }] } };
    await plane.apply({ apiVersion: 'v1', kind: 'ResourceQuota', ...quota });
    await plane.apply({ apiVersion: 'v1', kind: 'LimitRange', ...range });
    await expect.poll(() => hub.itemsSent('resourceQuotas')).toMatchObject([quota]);
    await expect.poll(() => hub.itemsSent('limitRanges')).toMatchObject([range]);

    await withdrawPermission(plane, 'resourcequotas');
    await expect.poll(() => hub.latest()?.resourceQuotas?.error?.reason).toBe('Forbidden');
    expect(hub.latest()).toMatchObject({
      pods: { digest: expect.any(String) },
      limitRanges: { digest: expect.any(String) },
    });
    await plane.applyFile('deploy/agent-rbac.yaml');
    await expect.poll(() => hub.latest()?.resourceQuotas?.error).toBeUndefined();
  });

  it('reports HyperNodes from when their API is served until it is removed', async () => {
    const hub = await recordedAgent(kubeconfig);
    await until('a snapshot', hub.latest);
    const none = await until('no HyperNodes', () => hub.latest()!.hyperNodes?.digest);
    await serveHyperNodes(plane);
    const members = [{ type: 'Node', selector: { regexMatch: { pattern: '^a' } } }];
    const rack = { metadata: { name: 'rack' }, spec: { tier: 1, members } };
    await until('the API', () =>
      plane.apply({ apiVersion: 'topology.volcano.sh/v1alpha1', kind: 'HyperNode', ...rack }),
    );
    await expect.poll(() => hub.itemsSent('hyperNodes')).toEqual([rack]);
    await plane.request(
      'DELETE',
      '/apis/apiextensions.k8s.io/v1/customresourcedefinitions/hypernodes.topology.volcano.sh',
    );
    await expect.poll(() => hub.latest()?.hyperNodes?.digest).toBe(none);
  });

  it('replaces connections that have gone silent, and reports a failure if the new ones are silent too', async () => {
    const relay = await startRelay(plane.port);
    onTestFinished(() => relay.close());
    const relayed = plane.kubeconfigFor({ token }, { server: `https://127.0.0.1:${relay.port}` });
    const hub = await recordedAgent(relayed, { watchSlack: 2000 });
    await until('a heartbeat', () => hub.received.length >= 2);

    relay.silence();
    await plane.request('POST', '/api/v1/nodes', node('unseen'));
    await expect.poll(() => hub.itemsSent('nodes').at(-1)).toMatchObject({ metadata: { name: 'unseen' } });

    relay.dropsNewConnections = true;
    relay.silence();
    await expect.poll(hub.latest).toMatchObject({
      healthy: false,
      nodes: { error: { reason: 'Timeout' } },
      pods: { error: { reason: 'Timeout' } },
    });

    relay.dropsNewConnections = false;
    relay.reset();
    await expect.poll(hub.latest).toMatchObject({ healthy: true, nodes: { digest: expect.any(String) } });
  });

  it("connects through the kubeconfig's proxy-url, and checks the certificate behind it", async () => {
    const proxy = await startLoopbackServer(() => undefined);
    onTestFinished(proxy.close);
    let tunnels = 0;
    proxy.server.on('connect', (_, client) => {
      tunnels++;
      const target = connect(plane.port, '127.0.0.1').on('error', () => client.destroy());
      void once(target, 'connect').then(() => {
        client.on('error', () => target.destroy()).write('HTTP/1.1 200 OK\r\n\r\n');
        client.pipe(target).pipe(client);
      });
    });
    const version = (cluster: object) => {
      const file = save(kubeconfigOf({ server: plane.url, 'proxy-url': proxy.url, ...cluster }, { token }));
      const proxied = new KubeApi({ kubeconfig: file });
      return proxied.request('GET', '/version').finally(() => proxied.close());
    };
    const trusting = { 'certificate-authority-data': readFileSync(plane.caFile, 'base64') };
    await expect(version(trusting)).resolves.toMatchObject({ major: '1' });
    await expect(version({})).rejects.toThrow('self-signed certificate');
    expect(tunnels).toBe(2);
  });
});
