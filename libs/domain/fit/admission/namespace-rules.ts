import type { ObjectList } from '../../cluster/object-list.js';
import type { SectionItems } from '../../snapshot/sections.js';
import type { PodSet } from '../../workload/pod-set.js';
import type { AdmissionStep } from './admitted.js';
import { type ClusterObjects, kindsOf } from './cluster-objects.js';
import { applyLimitRanges } from './limit-ranges.js';

export const limitRanges: AdmissionStep = (admitted, objects) => {
  const ranges = inNamespaceOf(admitted.podSet, 'limitRanges', objects);
  if (ranges.length === 0) return admitted;
  const resources = applyLimitRanges(admitted.resources, ranges);
  // A sum can be above a container's maximum although no container is.
  const { refusals } = admitted.podSet.isSummed ? admitted.resources : resources;
  return { ...admitted, resources: { ...resources, refusals } };
};

/** The quotas or LimitRanges that apply to a pod set. None do if it names no namespace. */
export function inNamespaceOf<Name extends 'resourceQuotas' | 'limitRanges'>(
  { namespace, namespaceGiven }: PodSet,
  name: Name,
  objects: ClusterObjects,
): readonly SectionItems[Name][] {
  const list: ObjectList<SectionItems[Name]> | undefined = objects.peek(name);
  const found = list?.inNamespace(namespace) ?? [];
  if (namespaceGiven) {
    objects.noteGaps(name);
    if (found.length > 0) objects.use(name);
    return found;
  }
  if (found.length > 0)
    objects.notEvaluated.add(`${kindsOf(name)}: the workload names no namespace, and "default" has some`);
  return [];
}
