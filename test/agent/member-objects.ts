import type { ResourceList } from '#domain/kubernetes/objects.js';
import { claimSpec, ephemeral, IN_TREE_DISKS, using } from '../builders/storage.js';
import type { ControlPlane } from '../support/control-plane.js';

export const AGENT_ROLE = '/apis/rbac.authorization.k8s.io/v1/clusterroles/fleetgauge-agent';
export const PODS = '/api/v1/namespaces/default/pods';

export function createPod(plane: ControlPlane, name: string, nodeName: string, requests: ResourceList) {
  const containers = [
    { name: 'app', image: 'app', env: [{ name: 'KEY', value: 'hunter2' }], resources: { requests } },
  ];
  return plane.request('POST', PODS, { metadata: { name }, spec: { nodeName, containers } });
}

/** Takes one resource out of the documented permissions. Applying deploy/agent-rbac.yaml puts it back. */
export async function withdrawPermission(plane: ControlPlane, resource: string) {
  const role = await plane.request<{ rules: { resources?: string[] }[] }>('GET', AGENT_ROLE);
  for (const rule of role.rules) rule.resources &&= rule.resources.filter((other) => other !== resource);
  await plane.request('PUT', AGENT_ROLE, role);
}

export async function serveHyperNodes(plane: ControlPlane) {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  await plane.request('POST', '/apis/apiextensions.k8s.io/v1/customresourcedefinitions', {
    metadata: { name: 'hypernodes.topology.volcano.sh' },
    spec: {
      group: 'topology.volcano.sh',
      scope: 'Cluster',
      names: { plural: 'hypernodes', kind: 'HyperNode' },
      versions: [{ name: 'v1alpha1', served: true, storage: true, schema }],
    },
  });
}

const VOLUMES = [
  using('data'),
  ephemeral('scratch', claimSpec('fast')),
  ...IN_TREE_DISKS.map((disk, index) => ({ name: `disk-${index}`, ...disk })),
];

/** Between them, these use every field that trimming keeps. */
export async function createAwkwardObjects(plane: ControlPlane) {
  await plane.request('POST', '/api/v1/nodes', {
    metadata: { name: 'awkward', labels: { empty: '', constructor: 'x' } },
    spec: {
      unschedulable: true,
      taints: [
        { key: 'a', effect: 'NoSchedule' },
        { key: 'b', value: 'c', effect: 'NoExecute' },
      ],
    },
    status: {
      capacity: { cpu: '8', 'nvidia.com/gpu': '0' },
      allocatable: { cpu: '7500m', memory: '1e9' },
      conditions: [
        { type: 'DiskPressure', status: 'False' },
        { type: 'Ready', status: 'Unknown' },
      ],
    },
  });
  await plane.request('POST', '/api/v1/nodes', { metadata: { name: 'bare' } });
  const overhead = { cpu: '250m' };
  await plane.request('POST', '/apis/node.k8s.io/v1/runtimeclasses', {
    metadata: { name: 'vm' },
    handler: 'vm',
    overhead: { podFixed: overhead },
  });

  await plane.request('POST', '/apis/scheduling.k8s.io/v1/priorityclasses', {
    metadata: { name: 'low' },
    value: -7,
  });

  const container = (name: string, more = {}) => ({
    name,
    image: 'app',
    resources: { requests: { cpu: '1' } },
    ...more,
  });
  const requirement = { key: 'a', operator: 'In', values: ['b'] };
  const selector = { matchLabels: { c: 'd' }, matchExpressions: [requirement] };
  const terms = [
    {
      topologyKey: 'zone',
      labelSelector: { matchLabels: { a: '' } },
      namespaces: ['x'],
      namespaceSelector: {},
    },
    { topologyKey: 'zone', namespaceSelector: selector },
    {
      topologyKey: 'zone',
      labelSelector: {
        matchExpressions: [
          { key: 'a', operator: 'In', values: ['', 'b'] },
          { key: 'c', operator: 'Exists' },
        ],
      },
    },
    { topologyKey: 'rack', labelSelector: {} },
    { topologyKey: 'rack' },
  ];
  const ports = [
    { containerPort: 53, hostPort: 53, protocol: 'UDP', hostIP: '10.0.0.1' },
    { containerPort: 80, hostPort: 8080 },
    { containerPort: 81 },
  ];
  const spec = {
    nodeName: 'awkward',
    runtimeClassName: 'vm',
    resources: { requests: { cpu: '6' } },
    initContainers: [
      container('sidecar', { restartPolicy: 'Always', ports: [{ ...ports[0], hostPort: 54 }] }),
      container('init'),
    ],
    containers: [container('app', { ports })],
    priorityClassName: 'low',
    nodeSelector: { disk: 'ssd' },
    tolerations: [{ key: 'b', operator: 'Equal', value: 'c', effect: 'NoExecute' }, { operator: 'Exists' }],
    affinity: {
      nodeAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: {
          nodeSelectorTerms: [
            { matchExpressions: [{ key: 'cores', operator: 'Gt', values: ['4'] }] },
            { matchFields: [{ key: 'metadata.name', operator: 'NotIn', values: ['bare'] }] },
          ],
        },
      },
      podAffinity: { requiredDuringSchedulingIgnoredDuringExecution: terms },
      podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: terms },
    },
    resourceClaims: [
      { name: 'gpus', resourceClaimTemplateName: 'eight-gpus' },
      { name: 'fabric', resourceClaimName: 'shared-fabric' },
    ],
    topologySpreadConstraints: [
      { topologyKey: 'rack', maxSkew: 1, whenUnsatisfiable: 'ScheduleAnyway' },
      {
        topologyKey: 'zone',
        maxSkew: 2,
        whenUnsatisfiable: 'DoNotSchedule',
        labelSelector: selector,
        matchLabelKeys: ['app'],
        minDomains: 3,
        nodeAffinityPolicy: 'Ignore',
        nodeTaintsPolicy: 'Honor',
      },
    ],
  };
  const ownerReferences = [
    { apiVersion: 'v1', kind: 'ConfigMap', name: 'settings', uid: '1' },
    { apiVersion: 'batch/v1', kind: 'Job', name: 'train', uid: '2', controller: true },
  ];
  const running = (name: string, cpu: string) => [
    { name, resources: { requests: { cpu } }, allocatedResources: { cpu: '3' } },
  ];
  const conditions = [{ type: 'PodResizePending', status: 'True', reason: 'Infeasible' }];
  // Listed in this order, each differs from the one before it in one field at most.
  const statuses = [
    {},
    { nominatedNodeName: 'awkward' },
    { containerStatuses: running('app', '2') },
    { containerStatuses: running('app', '4') },
    { containerStatuses: running('app', '4'), conditions },
    { containerStatuses: running('app', '4'), conditions, initContainerStatuses: running('sidecar', '2') },
    { phase: 'Succeeded' },
    {},
    {},
  ];
  for (const [index, status] of statuses.entries()) {
    const metadata = { name: `awkward-${index}`, labels: { app: 'awkward' }, ownerReferences };
    const unbound = index === 1 && { nodeName: undefined, schedulingGates: [{ name: 'example.com/queue' }] };
    await plane.request('POST', PODS, {
      metadata,
      spec: { ...spec, ...unbound, volumes: index === 0 ? VOLUMES : [] },
    });
    await plane.request('PATCH', `${PODS}/${metadata.name}/status`, { status });
  }
  await plane.request('DELETE', `${PODS}/awkward-8`);
}
