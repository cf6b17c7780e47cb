// Small Kubernetes objects for tests.
import type { Labels, Node, Pod, ResourceList, Taint } from '#domain/kubernetes/objects.js';

interface NodeOptions {
  ready?: boolean;
  unschedulable?: boolean;
  labels?: Labels;
  taints?: Taint[];
}

export function node(name: string, resources: ResourceList = {}, options: NodeOptions = {}): Node {
  const { ready = true, unschedulable, labels, taints } = options;
  const allocatable = { cpu: '4', memory: '16Gi', pods: '110', ...resources };
  return {
    metadata: { name, labels: { 'kubernetes.io/hostname': name, ...labels } },
    spec: { unschedulable, taints },
    status: {
      capacity: allocatable,
      allocatable,
      conditions: [{ type: 'Ready', status: ready ? 'True' : 'False' }],
    },
  };
}

export function pod(nodeName: string | undefined, requests: ResourceList = {}, rest: Pod = {}): Pod {
  return {
    ...rest,
    spec: { nodeName, containers: [{ name: 'app', resources: { requests } }], ...rest.spec },
  };
}

/** A snapshot of so many empty 4-CPU nodes. */
export function sizedCluster(size: number) {
  return {
    nodes: { items: Array.from({ length: size }, (_, index) => node(`n${index}`)) },
    pods: { items: [] },
  };
}

/** A pod of `Kind/name`, labelled `app: name`. */
export function podOf(
  owner: string,
  nodeName: string | undefined,
  requests: ResourceList = {},
  spec: Pod['spec'] = {},
): Pod {
  const [kind = '', name = ''] = owner.split('/');
  const metadata = {
    namespace: 'default',
    labels: { app: name },
    ownerReferences: [{ kind, name, controller: true }],
  };
  return pod(nodeName, requests, { metadata, spec });
}

export function times<Item>(length: number, item: Item) {
  return Array.from({ length }, () => item);
}
