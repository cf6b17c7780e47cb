// Cuts whole Kubernetes objects down to their scheduling fields. The results have sorted keys and no empty
// parts, so objects that schedule alike give the same JSON.stringify text.
import type {
  Container,
  ContainerStatus,
  HyperNode,
  Labels,
  LimitRange,
  Node,
  Pod,
  PodAffinityTerm,
  ResourceList,
  ResourceQuota,
} from './objects.js';
import { canonicalJson, sortedBy, sortedRecord } from '../ordering.js';
import { isResizeInfeasible, isSidecar } from './pod-requests.js';
import { withinBounds } from './quantity.js';

/** Labels that controllers set to a different value on each pod. Keeping them would make every pod unique. */
export const PER_POD_LABELS: ReadonlySet<string> = new Set([
  'statefulset.kubernetes.io/pod-name',
  'apps.kubernetes.io/pod-index',
  'batch.kubernetes.io/job-completion-index',
  'training.kubeflow.org/replica-index',
  'volcano.sh/task-index',
  'spark-exec-id',
]);

/** Only whether a pod is terminating matters, so all such pods share one timestamp. */
const TERMINATING = '1970-01-01T00:00:00Z';

export function isNodeReady(node: Node): boolean {
  return node.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false;
}

export function trimNode(node: Node): Node {
  const ready = node.status?.conditions?.find(({ type }) => type === 'Ready');
  const taints = node.spec?.taints?.map(({ key, value, effect }) => ({
    key,
    value: value || undefined,
    effect,
  }));
  return {
    metadata: { name: node.metadata.name, labels: record(node.metadata.labels) },
    spec: unlessEmpty({
      unschedulable: node.spec?.unschedulable || undefined,
      taints: list(sortedBy(taints ?? [], (taint) => JSON.stringify(taint))),
    }),
    status: unlessEmpty({
      capacity: record(node.status?.capacity),
      allocatable: record(node.status?.allocatable),
      conditions: ready && [{ type: 'Ready', status: ready.status }],
    }),
  };
}

/** What a pod shares with its replicas. Its node and phase are left out: read them first. */
export function trimPod(pod: Pod): Pod {
  const status = resizeStatus(pod);
  const named = status !== undefined;
  const terms = pod.spec?.affinity?.podAntiAffinity?.requiredDuringSchedulingIgnoredDuringExecution;
  return {
    metadata: unlessEmpty({
      namespace: pod.metadata?.namespace || undefined,
      labels: sharedLabels(pod.metadata?.labels),
      deletionTimestamp: pod.metadata?.deletionTimestamp ? TERMINATING : undefined,
    }),
    spec: {
      containers: list(pod.spec?.containers?.map((container) => trimContainer(container, named))),
      initContainers: list(pod.spec?.initContainers?.map((container) => trimContainer(container, named))),
      resources: unlessEmpty({ requests: amounts(pod.spec?.resources?.requests) }),
      overhead: amounts(pod.spec?.overhead),
      affinity: terms?.length
        ? { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: terms.map(trimTerm) } }
        : undefined,
    },
    status,
  };
}

export function trimResourceQuota({ metadata, spec, status }: ResourceQuota): ResourceQuota {
  return {
    metadata: { name: metadata.name, namespace: metadata.namespace },
    spec: { hard: amounts(spec?.hard), scopes: list(spec?.scopes), scopeSelector: spec?.scopeSelector },
    status: { hard: amounts(status?.hard), used: amounts(status?.used) },
  };
}

export function trimLimitRange({ metadata, spec }: LimitRange): LimitRange {
  return { metadata: { name: metadata.name, namespace: metadata.namespace }, spec: { limits: spec?.limits } };
}

export function trimHyperNode({ metadata, spec }: HyperNode): HyperNode {
  return { metadata: { name: metadata.name }, spec: { tier: spec?.tier, members: spec?.members } };
}

function sharedLabels(labels: Labels = {}): Labels | undefined {
  return record(Object.fromEntries(Object.entries(labels).filter(([key]) => !PER_POD_LABELS.has(key))));
}

function trimContainer(container: Container, named: boolean): Container {
  const ports = container.ports
    ?.filter(({ hostPort }) => hostPort)
    .map(({ hostPort, hostIP, protocol }) => ({
      hostPort,
      hostIP: hostIP || undefined,
      protocol: protocol && protocol !== 'TCP' ? protocol : undefined,
    }));
  return {
    name: named ? container.name : undefined,
    restartPolicy: isSidecar(container) ? 'Always' : undefined,
    resources: unlessEmpty({ requests: amounts(container.resources?.requests) }),
    ports: list(ports),
  };
}

function trimTerm({
  topologyKey,
  labelSelector,
  namespaces,
  namespaceSelector,
}: PodAffinityTerm): PodAffinityTerm {
  const term = { topologyKey, labelSelector, namespaces: list(namespaces), namespaceSelector };
  return JSON.parse(canonicalJson(term)) as PodAffinityTerm;
}

/** Container statuses matter only while one of them disagrees with the spec. */
function resizeStatus(pod: Pod): Pod['status'] {
  const trim = (statuses: ContainerStatus[] = []): ContainerStatus[] =>
    statuses
      .filter(({ resources }) => resources)
      .map(({ name, resources, allocatedResources }) => ({
        name,
        resources: { requests: amounts(resources?.requests) },
        allocatedResources: amounts(allocatedResources),
      }));
  const containerStatuses = trim(pod.status?.containerStatuses);
  const initContainerStatuses = trim(pod.status?.initContainerStatuses);
  if (
    agree(containerStatuses, pod.spec?.containers) &&
    agree(initContainerStatuses, pod.spec?.initContainers)
  ) {
    return undefined;
  }
  return {
    conditions: isResizeInfeasible(pod) ? [{ type: 'PodResizePending', reason: 'Infeasible' }] : undefined,
    containerStatuses: list(containerStatuses),
    initContainerStatuses: list(initContainerStatuses),
  };
}

function agree(statuses: ContainerStatus[], containers: Container[] = []): boolean {
  if (statuses.length === 0) return true;
  const specs = new Map(containers.map(({ name, resources }) => [name, resources?.requests]));
  return statuses.every(({ name, resources, allocatedResources }) => {
    const spec = specs.get(name);
    return same(spec, resources?.requests) && (!allocatedResources || same(spec, allocatedResources));
  });
}

function same(a: ResourceList = {}, b: ResourceList = {}): boolean {
  const names = Object.keys(a);
  return names.length === Object.keys(b).length && names.every((name) => a[name] === b[name]);
}

function record(values: Record<string, string> | undefined): Record<string, string> | undefined {
  return values && Object.keys(values).length > 0 ? sortedRecord(values) : undefined;
}

function amounts(quantities: ResourceList | undefined): ResourceList | undefined {
  const sorted = record(quantities);
  for (const name in sorted) sorted[name] = withinBounds(sorted[name]!);
  return sorted;
}

function list<T>(items: T[] | undefined): T[] | undefined {
  return items?.length ? items : undefined;
}

function unlessEmpty<T extends object>(fields: T): T | undefined {
  return Object.values(fields).some((value) => value !== undefined) ? fields : undefined;
}
