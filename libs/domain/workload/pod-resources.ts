import type { ResourceList } from '../kubernetes/objects.js';
import { own } from '../lookup.js';
import { type Amounts, podRequests } from '../kubernetes/pod-requests.js';
import { formatAmount, parseQuantity } from '../kubernetes/quantity.js';
import type { PodResources, Resources, TemplateContainer } from './pod-template.js';
import { containerResourceFaults, podResourceFaults } from './resource-faults.js';

/** What one replica takes from its node and its namespace. */
export interface PodRequests {
  pod: PodResources;
  /** With the pod slot. */
  requests: Amounts;
  limits: Amounts;
  /** Why the API server would not create the pod. */
  refusals: string[];
}

export function allContainers(pod: PodResources): TemplateContainer[] {
  return [...(pod.initContainers ?? []), ...pod.containers];
}

export function mapResources(pod: PodResources, change: (resources: Resources) => Resources): PodResources {
  const each = (container: TemplateContainer): TemplateContainer => ({
    ...container,
    resources: change(container.resources ?? {}),
  });
  return {
    containers: pod.containers.map(each),
    initContainers: pod.initContainers?.map(each),
    resources: pod.resources,
    overhead: pod.overhead,
    specFaults: pod.specFaults,
  };
}

/** The API server's defaults: a missing request is the limit, or at pod level what the containers request. */
export function withDefaultRequests(written: PodResources): PodResources {
  const pod = mapResources(written, ({ requests, limits }) => ({
    limits,
    requests: { ...limits, ...requests },
  }));
  const { limits = {}, requests } = pod.resources ?? {};
  if (Object.keys(limits).length === 0) return pod;
  const total = containerRequests(pod);
  const summed = ['cpu', 'memory']
    .filter((name) => allContainers(pod).some(({ resources }) => own(resources?.requests, name)))
    .map((name): [string, string] => [name, formatAmount(name, total.get(name) ?? 0n)]);
  return {
    ...pod,
    resources: { limits, requests: { ...limits, ...Object.fromEntries(summed), ...requests } },
  };
}

/** A limit counts, since it stands in for a missing request. */
export function requestsNothing(pod: PodResources): boolean {
  return [pod, ...allContainers(pod)]
    .flatMap(({ resources }) => [resources?.requests, resources?.limits])
    .every((list = {}) => Object.values(list).every((amount) => parseQuantity(amount) === 0n));
}

export function requestsOf(pod: PodResources): PodRequests {
  return {
    pod,
    requests: podRequests({ spec: pod }),
    limits: podLimits(pod),
    refusals: [...contradictions(pod), ...(pod.specFaults ?? [])],
  };
}

function containerRequests({ containers, initContainers }: PodResources): Amounts {
  return podRequests({ spec: { containers, initContainers } });
}

/** Limits add up as requests do, except that overhead is added only where there is a limit. */
function podLimits(pod: PodResources): Amounts {
  const spec = {
    ...mapResources(pod, ({ limits }) => ({ requests: limits })),
    resources: { requests: pod.resources?.limits },
  };
  const limited = podRequests({ spec: { ...spec, overhead: undefined } });
  if (!pod.overhead) return limited;
  return new Map([...podRequests({ spec })].filter(([name]) => limited.has(name)));
}

function contradictions(pod: PodResources): string[] {
  const total = Object.fromEntries(
    Array.from(pod.resources?.requests ? containerRequests(pod) : [], ([name, amount]) => [
      name,
      formatAmount(name, amount),
    ]),
  );
  return [
    ...allContainers(pod).flatMap(({ name = '', resources }) => [
      ...containerResourceFaults(resources).map((fault) => `container ${name}: ${fault}`),
      ...excess(`container ${name}: request`, resources?.requests, 'its limit', resources?.limits),
      ...excess(`container ${name}: limit`, resources?.limits, "the pod's limit", pod.resources?.limits),
    ]),
    ...podResourceFaults(pod.resources).map((fault) => `pod: ${fault}`),
    ...excess('pod: request', pod.resources?.requests, 'its limit', pod.resources?.limits),
    ...excess('containers: total request', total, "the pod's request", pod.resources?.requests),
  ];
}

/** One sentence for each resource whose value is above its bound. */
export function excess(
  what: string,
  values: ResourceList | undefined,
  boundName: string,
  bounds: ResourceList = {},
): string[] {
  return Object.entries(bounds).flatMap(([resource, bound]) => {
    const value = own(values, resource);
    return value !== undefined && value !== bound && parseQuantity(value) > parseQuantity(bound)
      ? [`${what} of ${value} ${resource} is above ${boundName} of ${bound}`]
      : [];
  });
}
