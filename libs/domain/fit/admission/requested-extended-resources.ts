import { getOrCreate } from '../../lookup.js';
import { allContainers, type PodRequests } from '../../workload/pod-resources.js';
import type { PodResources } from '../../workload/pod-template.js';
import { isExtended } from '../../workload/resource-faults.js';

const known = new WeakMap<PodResources, string[]>();

/** Those that any container requests, even if it asks for 0. */
export function extendedResourcesOf({ pod }: PodRequests): readonly string[] {
  return getOrCreate(known, pod, () => {
    const names = allContainers(pod).flatMap(({ resources }) => Object.keys(resources?.requests ?? {}));
    return [...new Set(names.filter(isExtended))];
  });
}
