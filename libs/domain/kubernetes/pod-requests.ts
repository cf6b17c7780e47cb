import { sortedEntries } from '../ordering.js';
import type { Container, ContainerStatus, Pod, ResourceList } from './objects.js';
import { formatAmount, parseQuantity, roundUp } from './quantity.js';

/** Amounts by resource name: millicores for CPU, whole units for the rest. */
export type Amounts = Map<string, bigint>;

/** Billionths by resource name. Rounding waits until the pod's total is known. */
type Exact = Map<string, bigint>;

/** Where kube-scheduler compares spec with status during an in-place resize. */
export type ResizeRule = 'per-container' | 'per-pod';

export function resizeRuleOf(kubernetesVersion: string | undefined): ResizeRule {
  const [, major = 0, minor = 0] = /^v?(\d+)\.(\d+)/.exec(kubernetesVersion ?? '')?.map(Number) ?? [];
  return major > 1 || (major === 1 && minor >= 37) ? 'per-pod' : 'per-container';
}

export function isFinished(pod: Pod): boolean {
  return pod.status?.phase === 'Succeeded' || pod.status?.phase === 'Failed';
}

export function isSidecar(initContainer: Container): boolean {
  return initContainer.restartPolicy === 'Always';
}

export function isResizeInfeasible(pod: Pod): boolean {
  const pending = pod.status?.conditions?.find(({ type }) => type === 'PodResizePending');
  return pending?.reason === 'Infeasible';
}

/** What kube-scheduler holds for this pod on its node, its pod slot included. */
export function podRequests(pod: Pod, rule: ResizeRule = 'per-container'): Amounts {
  const sources = requestSources(pod);
  const total =
    rule === 'per-pod'
      ? largest(sources.map((source) => aggregate(pod, source)))
      : aggregate(pod, (container) => largest(sources.map((source) => source(container))));

  for (const [name, nanos] of podLevelRequests(pod, rule)) {
    if (name === 'cpu' || name === 'memory' || name.startsWith('hugepages-')) total.set(name, nanos);
  }
  add(total, exact(pod.spec?.overhead));

  const amounts: Amounts = new Map();
  for (const [name, nanos] of total) if (nanos > 0n) amounts.set(name, roundUp(name, nanos));
  return amounts.set('pods', 1n);
}

/**
 * During a resize, the largest of the spec, what is running and what the kubelet has allocated. A kubelet writes the
 * last two only where pods can be resized as a whole, which is the default from 1.36.
 */
function podLevelRequests(pod: Pod, rule: ResizeRule): Exact {
  const spec = exact(pod.spec?.resources?.requests);
  const { resources, allocatedResources } = pod.status ?? {};
  if (spec.size === 0 || !resources?.requests) return spec;
  const statuses = [exact(resources.requests), exact(allocatedResources)];
  const highest = largest(isResizeInfeasible(pod) ? statuses : [...statuses, spec]);
  return rule === 'per-pod'
    ? highest
    : new Map([...spec.keys()].map((name) => [name, highest.get(name) ?? 0n]));
}

type Source = (container: Container) => Exact;

/** The spec, and during a resize also what is running and what the kubelet has allocated. */
function requestSources(pod: Pod): Source[] {
  const spec: Source = (container) => exact(container.resources?.requests);
  const statuses = new Map<string | undefined, ContainerStatus>();
  for (const status of [
    ...(pod.status?.containerStatuses ?? []),
    ...(pod.status?.initContainerStatuses ?? []),
  ]) {
    if (status.resources) statuses.set(status.name, status);
  }
  for (const container of pod.spec?.initContainers ?? []) {
    if (!isSidecar(container)) statuses.delete(container.name);
  }
  if (statuses.size === 0) return [spec];

  const fromStatus =
    (pick: (status: ContainerStatus) => ResourceList | undefined): Source =>
    (container) => {
      const status = statuses.get(container.name);
      return status ? exact(pick(status)) : spec(container);
    };
  const running = fromStatus((status) => status.resources?.requests);
  const allocated = fromStatus((status) => status.allocatedResources ?? status.resources?.requests);
  return isResizeInfeasible(pod) ? [running, allocated] : [spec, running, allocated];
}

function aggregate(pod: Pod, requestsOf: Source): Exact {
  const running: Exact = new Map();
  const peak: Exact = new Map();
  for (const container of pod.spec?.initContainers ?? []) {
    const requests = requestsOf(container);
    if (isSidecar(container)) add(running, requests);
    else for (const [name, nanos] of requests) raise(peak, name, nanos + (running.get(name) ?? 0n));
  }
  for (const container of pod.spec?.containers ?? []) add(running, requestsOf(container));
  return largest([running, peak]);
}

function exact(list: ResourceList = {}): Exact {
  return new Map(Object.entries(list).map(([name, quantity]) => [name, parseQuantity(quantity)]));
}

function add(sum: Exact, more: Exact): void {
  for (const [name, nanos] of more) sum.set(name, (sum.get(name) ?? 0n) + nanos);
}

function raise(highest: Exact, name: string, nanos: bigint): void {
  if (nanos > (highest.get(name) ?? -1n)) highest.set(name, nanos);
}

function largest([highest = new Map<string, bigint>(), ...others]: Exact[]): Exact {
  for (const other of others) for (const [name, nanos] of other) raise(highest, name, nanos);
  return highest;
}

/** Adds so many times the amounts to a sum. */
export function addAmounts(sum: Amounts, amounts: Amounts, times: number): void {
  for (const [resource, each] of amounts) sum.set(resource, (sum.get(resource) ?? 0n) + each * BigInt(times));
}

/** In order of name. */
export function formatAmounts(amounts: Amounts): ResourceList {
  return Object.fromEntries(
    sortedEntries(amounts).map(([resource, amount]) => [resource, formatAmount(resource, amount)]),
  );
}
