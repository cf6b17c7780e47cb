// A large cluster on a real API server. Creating it through the API takes ten minutes, so a few objects are created
// that way, and what the server stored for them is copied within etcd under other names.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import fc from 'fast-check';
import { type ControlPlane, startControlPlane } from '../support/control-plane.js';
import { until } from '../support/service.js';
import * as extras from './agent-extras.js';
import { benchNode, benchPod, POD_KINDS, type PodIdentity } from './agent-objects.js';

export interface ClusterSize {
  nodes: number;
  pods: number;
  /** Gives every pod its own labels, owner and memory request, as in a batch cluster. */
  unlike?: boolean;
  /** Each has a claim, an attachment and a pod, which is not among `pods`. */
  volumes?: number;
  /** DRA devices. Seven in eight are allocated. */
  devices?: number;
}

const NAMESPACES = 100;
const PODS_PER_WORKLOAD = 30;
const WRITES_PER_TRANSACTION = 128;
const RAM_DISK = '/dev/shm';

// Every name of a kind has one length, so that replacing it leaves the protobuf lengths right.
const numbered = (prefix: string, number: number) => `${prefix}-${String(number).padStart(7, '0')}`;
const uid = (number: number) => `00000000-0000-4000-8000-${String(number).padStart(12, '0')}`;
const nodeName = (index: number) => `${numbered('worker', index)}.eu-west-1.internal`;
/** Odd, so that the API server keeps the spelling. */
const ownMemory = (index: number) => String(1_000_000_001 + 2 * index);
const UNUSED = 9_999_999;

/** Gives the same pods on every run: a few large workloads and many small ones, on nodes at random. */
function podPlanner({ nodes, pods, unlike }: ClusterSize) {
  const workloads = Math.max(Math.ceil(pods / PODS_PER_WORKLOAD), Math.min(3000, Math.ceil(pods / 10)));
  const draws = fc.sample(fc.nat(), { seed: 1, numRuns: 2 * pods + 1, unbiased: true });
  const draw = (index: number) => draws[index % draws.length]! / 2 ** 31;
  return (index: number) => {
    const workload = unlike ? index : Math.floor(workloads * draw(2 * index) ** 2);
    const identity: PodIdentity = {
      name: `${numbered('service', workload)}-${numbered('7d9f8b6c5d', index)}`,
      namespace: numbered('team', workload % NAMESPACES),
      workload: numbered('service', workload),
      nodeName: nodeName(Math.floor(nodes * draw(2 * index + 1))),
      memory: unlike ? ownMemory(index) : undefined,
    };
    return { identity, kind: workload % POD_KINDS };
  };
}

async function callEtcd<Answer>({ etcd }: ControlPlane, method: string, body: object) {
  const response = await fetch(`${etcd.url}/v3/kv/${method}`, { method: 'POST', body: JSON.stringify(body) });
  if (!response.ok) throw new Error(`etcd: ${await response.text()}`);
  return (await response.json()) as Answer;
}

/** Takes an object out of etcd, and gives a function that spells it with the given texts replaced. */
async function takeTemplate(plane: ControlPlane, key: string, texts: string[]) {
  const request = { key: btoa(key), prev_kv: true };
  const { prev_kvs } = await callEtcd<{ prev_kvs: { value: string }[] }>(plane, 'deleterange', request);
  const stored = atob(prev_kvs[0]!.value);
  const pattern = new RegExp(texts.join('|'), 'g');
  return (...others: string[]) => stored.replace(pattern, (text) => others[texts.indexOf(text)]!);
}

async function podTemplate(plane: ControlPlane, kind: number, { unlike }: ClusterSize) {
  const [workload, namespace] = [numbered('service', UNUSED), numbered('team', 0)];
  const name = `${workload}-${numbered('7d9f8b6c5d', kind)}`;
  const memory = unlike ? ownMemory(UNUSED) : undefined;
  const pod = benchPod({ name, namespace, workload, nodeName: nodeName(UNUSED), memory }, kind);
  const path = `/api/v1/namespaces/${namespace}/pods`;
  const { metadata } = await plane.request<{ metadata: { uid: string } }>('POST', path, pod);
  await plane.request('PATCH', `${path}/${name}/status`, { status: pod.status });
  const texts = [name, namespace, workload, nodeName(UNUSED), metadata.uid, ...(memory ? [memory] : [])];
  return takeTemplate(plane, `/registry/pods/${namespace}/${name}`, texts);
}

async function nodeTemplate(plane: ControlPlane) {
  const node = benchNode(nodeName(UNUSED), 'zone-0');
  const { metadata } = await plane.request<{ metadata: { uid: string } }>('POST', '/api/v1/nodes', node);
  return takeTemplate(plane, `/registry/minions/${nodeName(UNUSED)}`, [
    nodeName(UNUSED),
    'zone-0',
    metadata.uid,
  ]);
}

/** Gives the mean size of the values. */
async function store(
  plane: ControlPlane,
  count: number,
  entry: (index: number) => [key: string, value: string],
) {
  const base64 = (text: string) => Buffer.from(text, 'latin1').toString('base64');
  let bytes = 0;
  for (let first = 0; first < count; first += WRITES_PER_TRANSACTION) {
    const success = Array.from({ length: Math.min(WRITES_PER_TRANSACTION, count - first) }, (_, offset) => {
      const [key, value] = entry(first + offset);
      bytes += value.length;
      return { request_put: { key: base64(key), value: base64(value) } };
    });
    await callEtcd(plane, 'txn', { success });
  }
  return bytes / count;
}

/** Creates one object of the kind, and gives the function that stores so many copies of it. */
async function extraTemplate(
  plane: ControlPlane,
  kind: extras.ExtraKind,
  namesOf: (index: number) => extras.Names,
) {
  // A slice lists every device's name, and the first is the one that its copies put back.
  const names = {
    ...namesOf(UNUSED),
    namespace: numbered('team', 0),
    node: nodeName(UNUSED),
    device: 'gpu-0',
  };
  const object = kind.make(names);
  const { name, namespace } = object.metadata;
  const path = `${kind.api}${namespace ? `/namespaces/${namespace}` : ''}/${kind.plural}`;
  const { metadata } = await plane.request<{ metadata: { uid: string } }>('POST', path, object);
  if (object.status) await plane.request('PATCH', `${path}/${name}/status`, { status: object.status });
  const keyOf = ({ metadata: each }: typeof object) =>
    ['/registry', kind.plural, each.namespace, each.name].filter(Boolean).join('/');
  const spell = await takeTemplate(plane, keyOf(object), [...Object.values(names), metadata.uid]);
  return (count: number) =>
    store(plane, count, (index) => [
      keyOf(kind.make(namesOf(index))),
      spell(...Object.values(namesOf(index)), randomUUID()),
    ]);
}

/** Gives the function that stores the volumes and devices, while the API server is stopped. */
async function extraTemplates(plane: ControlPlane, { nodes, volumes = 0, devices = 0 }: ClusterSize) {
  const slices = Math.ceil(devices / extras.DEVICES_PER_SLICE);
  /** The objects go round the first so many nodes. */
  const namesOn =
    (nodeCount: number) =>
    (index: number): extras.Names => {
      const owner = Math.floor(index / PODS_PER_WORKLOAD);
      return {
        pod: `${numbered('store', owner)}-${String(index).padStart(7, '0')}`,
        owner: numbered('store', owner),
        namespace: numbered('team', owner % NAMESPACES),
        node: nodeName(index % nodeCount),
        zone: `zone-${(index % nodeCount) % 3}`,
        id: uid(index),
        device: `gpu-${Math.floor(index / nodeCount) % extras.DEVICES_PER_SLICE}`,
      };
    };
  const planned: [kind: extras.ExtraKind, count: number, nodeCount: number][] = [];
  if (volumes > 0) {
    await plane.request('POST', '/apis/storage.k8s.io/v1/storageclasses', extras.STORAGE_CLASS);
    planned.push([extras.CSI_NODE, nodes, nodes]);
    for (const kind of extras.VOLUME_KINDS) planned.push([kind, volumes, nodes]);
  }
  if (devices > 0) {
    await plane.request('POST', '/apis/resource.k8s.io/v1/deviceclasses', extras.DEVICE_CLASS);
    planned.push([extras.RESOURCE_SLICE, slices, slices], [extras.RESOURCE_CLAIM, devices - slices, slices]);
  }
  const writers = await Promise.all(
    planned.map(([kind, , nodeCount]) => extraTemplate(plane, kind, namesOn(nodeCount))),
  );
  return async () => {
    for (const [index, write] of writers.entries()) await write(planned[index]![1]);
  };
}

export async function startLargeCluster(size: ClusterSize) {
  const plane = await startControlPlane({ parentFolder: existsSync(RAM_DISK) ? RAM_DISK : undefined });
  try {
    await plane.applyFile('deploy/agent-rbac.yaml');
    for (let index = 0; index < NAMESPACES; index++) {
      await plane.request('POST', '/api/v1/namespaces', { metadata: { name: numbered('team', index) } });
    }
    const node = await nodeTemplate(plane);
    const pods = await Promise.all(
      Array.from({ length: POD_KINDS }, (_, kind) => podTemplate(plane, kind, size)),
    );
    const plannedPod = podPlanner(size);
    const storeExtras = await extraTemplates(plane, size);

    await plane.apiServer.stop();
    await store(plane, size.nodes, (index) => [
      `/registry/minions/${nodeName(index)}`,
      node(nodeName(index), `zone-${index % 3}`, uid(size.pods + index)),
    ]);
    const podBytes = await store(plane, size.pods, (index) => {
      const { identity, kind } = plannedPod(index);
      const { name, namespace, workload } = identity;
      return [
        `/registry/pods/${namespace}/${name}`,
        pods[kind]!(name, namespace, workload, identity.nodeName, uid(index), identity.memory ?? ''),
      ];
    });
    await storeExtras();
    await plane.apiServer.start();
    // This is refused until the server has filled its cache, and neither reader should be timed on that.
    await until('the watch cache', () =>
      plane.request('GET', '/api/v1/namespaces/default/pods?resourceVersion=0'),
    );
    const kubeconfig = await plane.serviceAccountKubeconfig('fleetgauge', 'fleetgauge-agent');
    return { size, plane, kubeconfig, podBytes, plannedPod };
  } catch (error) {
    await plane.close();
    throw error;
  }
}

export type LargeCluster = Awaited<ReturnType<typeof startLargeCluster>>;
