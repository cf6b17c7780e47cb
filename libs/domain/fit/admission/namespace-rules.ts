import type { ClusterContents, Observed } from '../../cluster/cluster-contents.js';
import type { ResourceQuota } from '../../kubernetes/objects.js';
import { applyLimitRanges } from './limit-ranges.js';
import type { Admitted } from './quota.js';
import type { PodSet } from '../../workload/pod-set.js';

const KINDS = { resourceQuotas: 'ResourceQuotas', limitRanges: 'LimitRanges' } as const;

export function admit({ limitRanges }: ClusterContents, podSet: PodSet): Admitted {
  const ranges = (podSet.namespaceGiven && limitRanges?.value.inNamespace(podSet.namespace)) || [];
  return { podSet, resources: applyLimitRanges(podSet.resources, ranges) };
}

export function quotasOf({ resourceQuotas }: ClusterContents, podSet: PodSet): readonly ResourceQuota[] {
  return (podSet.namespaceGiven && resourceQuotas?.value.inNamespace(podSet.namespace)) || [];
}

/** The sections whose objects shape the answer, and so its age. What is missing or old goes in `notEvaluated`. */
export function namespaceSources(
  contents: ClusterContents,
  { namespace, namespaceGiven }: PodSet,
  notEvaluated: Set<string>,
): Observed<unknown>[] {
  return (['resourceQuotas', 'limitRanges'] as const).flatMap((name) => {
    const section = contents[name];
    const applies = Boolean(section?.value.inNamespace(namespace).length);
    if (!namespaceGiven) {
      if (applies)
        notEvaluated.add(`${KINDS[name]}: the workload names no namespace, and "default" has some`);
      return [];
    }
    const error = contents.errors[name];
    const cause = error ? ` (${error.reason}: ${error.message})` : '';
    if (!section) notEvaluated.add(`${KINDS[name]}: the cluster has not reported them${cause}`);
    else if (error) notEvaluated.add(`${KINDS[name]}: changes since ${section.observationTime}${cause}`);
    return section && applies ? [section] : [];
  });
}
