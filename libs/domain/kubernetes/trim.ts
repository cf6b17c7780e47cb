// Cuts whole Kubernetes objects down to their scheduling fields, which pod-fields.ts and object-fields.ts list.
import { NODE } from './object-fields.js';
import type { Container, ContainerStatus, Node, Pod, ResourceList } from './objects.js';
import { POD } from './pod-fields.js';
import { isResizeInfeasible } from './pod-requests.js';
import { unscheduledCondition } from './scheduler-reasons.js';
import { type OnCut, trimmerOf } from './trim-fields.js';

export { PER_POD_LABELS } from './pod-fields.js';

const trimNodeFields = trimmerOf(NODE);
const trimPodFields = trimmerOf(POD);

export function isNodeReady(node: Node): boolean {
  return node.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false;
}

export const trimNode = (node: Node): Node => trimNodeFields(node);

/** What a pod shares with its replicas. Its node and phase are left out: read them first. */
export function trimPod(pod: Pod, onCut?: OnCut): Pod {
  const status = resizeStatus(pod);
  const nominatedNodeName = pod.spec?.nodeName ? undefined : pod.status?.nominatedNodeName;
  const unscheduled = unscheduledCondition(pod);
  const conditions = unscheduled ? [unscheduled] : status?.conditions;
  const trimmed = trimPodFields(
    {
      metadata: pod.metadata,
      spec: pod.spec,
      status: nominatedNodeName || unscheduled ? { ...status, conditions, nominatedNodeName } : status,
    },
    onCut,
  );
  if (!status) {
    // Names serve only to pair containers with their statuses.
    for (const container of trimmed.spec?.containers ?? []) container.name = undefined;
    for (const container of trimmed.spec?.initContainers ?? []) container.name = undefined;
  }
  if (trimmed.metadata?.ownerReferences?.[0]?.kind === 'DaemonSet') unpin(trimmed);
  return trimmed;
}

/** The DaemonSet controller replaces each pod's node affinity with one that names the pod's own node. */
function unpin({ spec = {} }: Pod): void {
  const { nodeAffinity, ...others } = spec.affinity ?? {};
  const terms = nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  if (!terms?.some(({ matchFields }) => matchFields)) return;
  spec.affinity = Object.keys(others).length > 0 ? others : undefined;
}

/** Statuses matter only while one of them disagrees with the spec. */
function resizeStatus(pod: Pod): Pod['status'] {
  const { spec, status } = pod;
  const podLevel = podLevelResize(pod);
  if (
    !podLevel &&
    agree(status?.containerStatuses, spec?.containers) &&
    agree(status?.initContainerStatuses, spec?.initContainers)
  ) {
    return undefined;
  }
  return {
    ...podLevel,
    conditions: isResizeInfeasible(pod) ? [{ type: 'PodResizePending', reason: 'Infeasible' }] : undefined,
    containerStatuses: status?.containerStatuses?.filter(({ resources }) => resources),
    initContainerStatuses: status?.initContainerStatuses?.filter(({ resources }) => resources),
  };
}

function podLevelResize({ spec, status }: Pod): Pod['status'] {
  const requests = spec?.resources?.requests;
  if (!requests || !status?.resources?.requests) return undefined;
  const { resources, allocatedResources } = status;
  const isSettled = same(requests, resources.requests) && same(requests, allocatedResources ?? requests);
  return isSettled ? undefined : { resources, allocatedResources };
}

function agree(statuses: ContainerStatus[] | undefined, containers: Container[] = []): boolean {
  if (!statuses?.length) return true;
  const specs = new Map(containers.map(({ name, resources }) => [name, resources?.requests]));
  return statuses.every(({ name, resources, allocatedResources }) => {
    if (!resources) return true;
    const spec = specs.get(name);
    const isAllocated =
      !allocatedResources || Object.keys(allocatedResources).length === 0 || same(spec, allocatedResources);
    return isAllocated && same(spec, resources.requests);
  });
}

function same(a: ResourceList = {}, b: ResourceList = {}): boolean {
  const names = Object.keys(a);
  return names.length === Object.keys(b).length && names.every((name) => a[name] === b[name]);
}
