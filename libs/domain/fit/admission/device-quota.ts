import { MAX_DEVICES_PER_CLAIM } from '../../devices/device-plan.js';
import type { Amounts } from '../../kubernetes/pod-requests.js';
import type { PodSet } from '../../workload/pod-set.js';
import type { ClusterObjects } from './cluster-objects.js';
import type { ResolvedClaim } from './devices.js';
import type { BackedResource } from './extended-resources.js';

const CLAIM_COUNT = 'count/resourceclaims.resource.k8s.io';
const devicesKey = (deviceClassName = ''): string => `${deviceClassName}.deviceclass.resource.k8s.io/devices`;

/** By quota key, what each replica's own claims are charged. A claim is charged the most that it could come to. */
export function chargesOf(claims: readonly ResolvedClaim[], backed: readonly BackedResource[]): Amounts {
  const charges: Amounts = new Map();
  const charge = (key: string, amount: number | bigint): unknown =>
    charges.set(key, (charges.get(key) ?? 0n) + BigInt(amount));
  for (const { spec, shared } of claims) {
    if (!spec || shared) continue;
    charge(CLAIM_COUNT, 1);
    for (const { exactly, firstAvailable = [] } of spec.devices?.requests ?? []) {
      const most = new Map<string, number>();
      for (const { deviceClassName, allocationMode, count } of exactly ? [exactly] : firstAvailable) {
        const key = devicesKey(deviceClassName);
        most.set(
          key,
          Math.max(most.get(key) ?? 0, allocationMode === 'All' ? MAX_DEVICES_PER_CLAIM : count || 1),
        );
      }
      for (const [key, count] of most) charge(key, count);
    }
  }
  if (backed.length > 0) charge(CLAIM_COUNT, 1);
  for (const { name, amount, deviceClassName, counts } of backed) {
    charge(`requests.${name}`, amount);
    for (const count of counts) charge(devicesKey(deviceClassName), count);
  }
  return charges;
}

/** A shared claim is charged once, and quota caps are worked out by the replica. */
export function noteOneOffCharges(
  claims: readonly ResolvedClaim[],
  { namespace }: PodSet,
  objects: ClusterObjects,
): void {
  for (const { title, spec, shared, isNew } of claims) {
    if (!shared || !isNew) continue;
    const charges = chargesOf([{ title, spec }], []);
    for (const quota of objects.peek('resourceQuotas')?.inNamespace(namespace) ?? []) {
      if (Object.keys(quota.status?.hard ?? quota.spec?.hard ?? {}).some((key) => charges.has(key)))
        objects.notEvaluated.add(
          `ResourceQuota ${quota.metadata.name}: whether it admits the shared ${title}`,
        );
    }
  }
}
