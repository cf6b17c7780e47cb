import type { ResourceQuota } from '../../kubernetes/objects.js';
import { satisfies } from '../../kubernetes/label-selector.js';
import { own } from '../../lookup.js';
import { atLeastZero, parseAmount, parseQuantity } from '../../kubernetes/quantity.js';
import { allContainers, type PodRequests } from '../../workload/pod-resources.js';
import type { Admitted } from './admitted.js';
import { storageQuotaCaps } from './claim-rules.js';
import { admittedBy, type QuotaCap, stillToCharge } from './quota-charge.js';

/** For each quota key that the pods are charged under, how many more replicas it admits. */
export function quotaCaps(
  quotas: readonly ResourceQuota[],
  asked: Admitted,
  reserved: readonly { request: Admitted; count: number; pending?: number }[],
  notEvaluated: Set<string>,
): QuotaCap[] {
  for (const quota of quotas) for (const note of usedUpCounts(quota)) notEvaluated.add(note);
  const ofClaims = quotas.flatMap((quota) => storageQuotaCaps(quota, asked, reserved, notEvaluated));
  const ofPods = quotas.flatMap((quota) => {
    const { name, namespace = 'default' } = quota.metadata;
    if (!inScope(quota, asked)) return [];
    const sharing = reserved.filter(
      ({ request }) => request.podSet.namespace === namespace && inScope(quota, request),
    );

    return Object.entries(quota.status?.hard ?? quota.spec?.hard ?? {}).flatMap(([key, hard]): QuotaCap[] => {
      const { side, resource } = meaningOf(key);
      if (isUnstated(asked.resources, side, resource)) {
        return [{ replicas: 0, reason: `ResourceQuota ${name}: every container must specify ${key}` }];
      }
      const chargeOf = ({ deviceCharges, resources }: Admitted): bigint | undefined =>
        deviceCharges?.get(key) ?? resources[side].get(resource);
      const each = chargeOf(asked);
      if (!each) return [];
      const used = own(quota.status?.used, key);
      if (used === undefined) notEvaluated.add(`ResourceQuota ${name}: its use of ${key} is not yet known`);
      const spent = parseAmount(resource, used ?? '0');
      const charges = sharing.map(({ request, count, pending }) => ({
        each: chargeOf(request) ?? 0n,
        count,
        pending,
      }));
      const left = atLeastZero(parseAmount(resource, hard) - spent - stillToCharge(spent, charges));
      const charge = { title: `ResourceQuota ${name}: ${key}`, resource, left, each };
      const { count, reason } = admittedBy(charge, 'a replica takes');
      return [{ replicas: count, reason, charge }];
    });
  });
  return [...ofPods, ...ofClaims];
}

/** Such as `count/jobs.batch`. Whether the workload needs one more of a kind depends on its controllers, and on what exists. */
function usedUpCounts({ metadata, spec, status }: ResourceQuota): string[] {
  return Object.entries(status?.hard ?? spec?.hard ?? {}).flatMap(([key, hard]) => {
    const [, kind] = /^count\/(.+\..+)$/.exec(key) ?? [];
    if (
      !kind ||
      kind.endsWith('.k8s.io') ||
      parseQuantity(own(status?.used, key) ?? '0') < parseQuantity(hard)
    )
      return [];
    return [`ResourceQuota ${metadata.name} admits no more ${kind}: whether the workload needs one`];
  });
}

/** Keys that pods are not charged under, such as `services` or `limits.example.com/gpu`, name no resource. */
function meaningOf(key: string): { side: 'requests' | 'limits'; resource: string } {
  if (key === 'pods' || key === 'count/pods') return { side: 'requests', resource: 'pods' };
  if (/^limits\.(cpu|memory|ephemeral-storage)$/.test(key)) return { side: 'limits', resource: key.slice(7) };
  const match = /^(?:requests\.(.+)|(cpu|memory|ephemeral-storage|hugepages-.+))$/.exec(key);
  return { side: 'requests', resource: match?.[1] ?? match?.[2] ?? '' };
}

/** A quota on CPU or memory refuses a pod with a container that does not state it. */
function isUnstated({ pod }: PodRequests, side: 'requests' | 'limits', resource: string): boolean {
  if (resource !== 'cpu' && resource !== 'memory') return false;
  if (Object.keys({ ...pod.resources?.requests, ...pod.resources?.limits }).length > 0) return false;
  return allContainers(pod).some(({ resources }) => own(resources?.[side], resource) === undefined);
}

function scopesOf({ spec }: ResourceQuota): { scopeName: string; operator: string; values?: string[] }[] {
  return [
    ...(spec?.scopes ?? []).map((scopeName) => ({ scopeName, operator: 'Exists' })),
    ...(spec?.scopeSelector?.matchExpressions ?? []),
  ];
}

export function isScopedByPriority(quota: ResourceQuota): boolean {
  return scopesOf(quota).some(({ scopeName }) => scopeName === 'PriorityClass');
}

function inScope(quota: ResourceQuota, admitted: Admitted): boolean {
  const { podSet, resources, priorityClassName = podSet.priorityClassName } = admitted;
  return scopesOf(quota).every(({ scopeName, operator, values }) => {
    switch (scopeName) {
      case 'Terminating':
      case 'NotTerminating':
        return podSet.hasDeadline === (scopeName === 'Terminating');
      case 'BestEffort':
      case 'NotBestEffort':
        return isBestEffort(resources) === (scopeName === 'BestEffort');
      case 'PriorityClass':
        return satisfies({ key: scopeName, operator: operator as 'In', values }, priorityClassName);
      case 'CrossNamespacePodAffinity':
        return podSet.crossesNamespaces;
      default:
        return false;
    }
  });
}

function isBestEffort({ pod }: PodRequests): boolean {
  return [pod, ...allContainers(pod)]
    .flatMap(({ resources }) => [resources?.requests, resources?.limits])
    .every((list) => parseQuantity(list?.cpu ?? '0') === 0n && parseQuantity(list?.memory ?? '0') === 0n);
}
