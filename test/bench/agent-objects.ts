// Nodes and pods with as much in them as a managed cluster's have.

export const MARKERS = ['example.com/even', 'example.com/odd'] as const;
export const POD_KINDS = 24;

const TIME = '2025-06-01T08:00:00Z';
const CPU = ['50m', '100m', '250m', '500m', '1', '2'];
const MEMORY = ['128Mi', '512Mi', '1Gi', '4Gi'];
const digest = (seed: number) => `sha256:${String(seed).padStart(8, '7').repeat(8)}`;

export function benchNode(name: string, zone: string) {
  const capacity = { cpu: '64', memory: '263846076Ki', pods: '110', 'ephemeral-storage': '104845292Ki' };
  const markers = Object.fromEntries(MARKERS.map((marker) => [marker, '1M']));
  const condition = (type: string, status: string) => ({
    type,
    status,
    reason: `Kubelet${type}`,
    message: `kubelet reports that ${type} is ${status}`,
    lastHeartbeatTime: TIME,
    lastTransitionTime: TIME,
  });
  return {
    metadata: {
      name,
      labels: {
        'kubernetes.io/hostname': name,
        'kubernetes.io/arch': 'amd64',
        'kubernetes.io/os': 'linux',
        'beta.kubernetes.io/arch': 'amd64',
        'beta.kubernetes.io/os': 'linux',
        'node.kubernetes.io/instance-type': 'm6i.16xlarge',
        'topology.kubernetes.io/region': 'eu-west-1',
        'topology.kubernetes.io/zone': zone,
        'example.com/node-pool': 'general-purpose',
        'example.com/capacity-type': 'on-demand',
      },
      annotations: { 'volumes.kubernetes.io/controller-managed-attach-detach': 'true' },
    },
    spec: { providerID: `example:///${zone}/${name}` },
    status: {
      capacity: { ...capacity, ...markers },
      allocatable: { ...capacity, ...markers, cpu: '63770m', memory: '255121084Ki' },
      conditions: [
        ...['MemoryPressure', 'DiskPressure', 'PIDPressure'].map((type) => condition(type, 'False')),
        condition('Ready', 'True'),
      ],
      addresses: [{ type: 'Hostname', address: name }],
      nodeInfo: {
        kubeletVersion: 'v1.34.3',
        containerRuntimeVersion: 'containerd://2.1.4',
        osImage: 'Linux',
      },
      images: Array.from({ length: 20 }, (_, index) => ({
        names: [`registry.example.com/image-${index}@${digest(index)}`],
        sizeBytes: 100_000_000 + index,
      })),
    },
  };
}

export interface PodIdentity {
  name: string;
  namespace: string;
  workload: string;
  nodeName: string;
  /** In place of the memory request of its kind. */
  memory?: string;
}

/** A Deployment's pod. `kind` picks its requests, and whether it has a second container or an anti-affinity. */
export function benchPod(
  { name, namespace, workload, nodeName, memory }: PodIdentity,
  kind: number,
  extended = {},
) {
  const container = (containerName: string, requests: Record<string, string>, variables: number) => ({
    name: containerName,
    image: `registry.example.com/${namespace}/${workload}:1.24.3`,
    ports: [{ containerPort: 8080 + variables }],
    env: Array.from({ length: variables }, (_, index) => ({
      name: `SETTING_${index}`,
      value: `${workload}.svc`,
    })),
    resources: { requests, limits: requests },
  });
  const requests = {
    cpu: CPU[kind % CPU.length]!,
    memory: memory ?? MEMORY[Math.floor(kind / CPU.length)]!,
    ...extended,
  };
  const containers = [container('app', requests, 4)];
  if (kind % 4 === 1) containers.push(container('proxy', { cpu: '100m', memory: '128Mi' }, 0));
  const labels = { 'app.kubernetes.io/name': workload };
  const spread = [{ topologyKey: 'kubernetes.io/hostname', labelSelector: { matchLabels: labels } }];
  return {
    metadata: {
      name,
      namespace,
      labels: {
        ...labels,
        'app.kubernetes.io/part-of': namespace,
        'app.kubernetes.io/version': '1.24.3',
        'pod-template-hash': '7d9f8b6c5d',
      },
      annotations: { 'checksum/config': digest(kind) },
      ownerReferences: [
        { apiVersion: 'apps/v1', kind: 'ReplicaSet', name: workload, uid: workload, controller: true },
      ],
    },
    spec: {
      nodeName,
      containers,
      affinity:
        kind % 12 === 2
          ? { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: spread } }
          : undefined,
    },
    status: {
      phase: 'Running',
      podIP: '10.64.12.34',
      startTime: TIME,
      conditions: [
        'PodReadyToStartContainers',
        'Initialized',
        'Ready',
        'ContainersReady',
        'PodScheduled',
      ].map((type) => ({ type, status: 'True', lastTransitionTime: TIME })),
      containerStatuses: containers.map(({ name: containerName, image, resources }) => ({
        name: containerName,
        image,
        imageID: digest(kind),
        containerID: `containerd://${digest(kind).slice(7)}`,
        ready: true,
        state: { running: { startedAt: TIME } },
        allocatedResources: resources.requests,
        resources,
      })),
    },
  };
}
