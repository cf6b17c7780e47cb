// A DeviceClass can stand behind an extended resource, so that a pod gets DRA devices by asking for `nvidia.com/gpu`.
import type { ClaimPlanner } from '../../devices/claim-planner.js';
import type { ExtendedResource } from '../../devices/device-plan.js';
import type { DeviceClass } from '../../kubernetes/device-objects.js';
import { parseAmount } from '../../kubernetes/quantity.js';
import { own } from '../../lookup.js';
import { compareText } from '../../ordering.js';
import { DEVICE_CLASS_RESOURCE } from '../../workload/device-claims.js';
import { allContainers } from '../../workload/pod-resources.js';
import type { Admitted } from './admitted.js';
import type { ClusterObjects } from './cluster-objects.js';
import { DRA_VERSION, servedDraVersions } from './device-api.js';

export interface BackedResource {
  name: string;
  deviceClassName: string;
  /** What the pod takes of a node that lists the resource. */
  amount: bigint;
  /** Elsewhere each container gets devices of its own, an init container too. */
  counts: number[];
}

export function backedResourcesOf({ resources }: Admitted, objects: ClusterObjects): BackedResource[] {
  const backed: BackedResource[] = [];
  for (const [name, amount] of resources.requests) {
    const deviceClass = amount > 0n && name.includes('/') ? classBehind(name, objects) : undefined;
    // A class can be installed long before its driver. Until then the resource is one like any other.
    if (!deviceClass || objects.read('resourceSlices')?.items.length === 0) continue;
    const counts = allContainers(resources.pod)
      .map((container) => Number(parseAmount(name, own(container.resources?.requests, name) ?? '0')))
      .filter((count) => count > 0);
    backed.push({ name, deviceClassName: deviceClass.metadata.name, amount, counts });
  }
  return backed;
}

export function planExtended(
  { name, deviceClassName, amount, counts }: BackedResource,
  planner: ClaimPlanner,
): ExtendedResource {
  const requests = counts.map((count) => [planner.alternative(name, { deviceClassName, count })]);
  return { name, amount: Number(amount), requests };
}

/** An API server keeps `extendedResourceName` only with the feature gate on, so a class that has it shows that it is. */
function classBehind(resource: string, objects: ClusterObjects): DeviceClass | undefined {
  const classes = objects.peek('deviceClasses');
  if (!classes) return void noteUnknownClasses(resource, objects);
  if (resource.startsWith(DEVICE_CLASS_RESOURCE)) {
    const named = classes.get(resource.slice(DEVICE_CLASS_RESOURCE.length));
    if (named)
      objects.notEvaluated.add(
        `${resource} needs Kubernetes 1.35 or later, with the feature gate DRAExtendedResource`,
      );
    return named;
  }
  const [newest, other] = classes.items
    .filter(({ spec }) => spec?.extendedResourceName === resource)
    .sort((a, b) => compareText(b.metadata.creationTimestamp ?? '', a.metadata.creationTimestamp ?? ''));
  if (other)
    objects.notEvaluated.add(
      `several DeviceClasses stand behind ${resource}; this counts the newest, ${newest!.metadata.name}`,
    );
  return newest;
}

/** Where device plugins offer the resource, or nothing shows that the cluster has DRA, there is nothing to doubt. */
function noteUnknownClasses(resource: string, objects: ClusterObjects): void {
  const { contents } = objects;
  const hasSlices = Boolean(contents.resourceSlices?.value.items.length);
  if (contents.state?.value.nodes.offers(resource)) return;
  if (hasSlices || servedDraVersions(contents)?.includes(DRA_VERSION)) objects.noteGaps('deviceClasses');
}
