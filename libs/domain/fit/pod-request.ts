import type { PodInfo } from '../cluster/pod-info.js';
import { preparePodSet } from '../workload/pod-set.js';
import type { TemplateVolume } from '../workload/volumes.js';
import type { PodSetRequest } from './filters/filter.js';

/** What a pod of the cluster asks of the scheduler. Admission has been applied to it already. */
export function requestOf(pod: PodInfo, volumes: TemplateVolume[] = []): PodSetRequest {
  const { namespace, labels, constraints, hostPorts, requests, priority } = pod;
  const spec = { ...constraints, volumes, containers: [{ ports: [...hostPorts] }] };
  const podSet = preparePodSet({ kind: 'Pod', namespace, labels, spec });
  return { podSet, resources: { ...podSet.resources, requests, refusals: [] }, priority, mayPreempt: true };
}

/** Whether the pod has a rule that other pods bear on, besides their requests. */
export function hasPodRules({ constraints = {}, hostPorts }: PodInfo): boolean {
  const { affinity: { podAffinity, podAntiAffinity } = {}, topologySpreadConstraints } = constraints;
  return hostPorts.length > 0 || (podAffinity ?? podAntiAffinity ?? topologySpreadConstraints) !== undefined;
}

/** The order in which to bind: by priority as kube-scheduler does, and then the largest first. */
export function byUrgency(a: PodInfo, b: PodInfo): number {
  const more = (resource: string): number =>
    Number(b.requests.get(resource) ?? 0n) - Number(a.requests.get(resource) ?? 0n);
  return (
    (b.priority ?? 0) - (a.priority ?? 0) ||
    b.requests.size - a.requests.size ||
    more('cpu') ||
    more('memory')
  );
}
