import type { ClusterContents, Observed } from '../../cluster/cluster-contents.js';
import type { LimitRange, ResourceQuota } from '../../kubernetes/objects.js';
import { applyLimitRanges } from './limit-ranges.js';
import type { Admitted } from './quota.js';
import type { Workload } from '../../workload/workload.js';

const KINDS = { resourceQuotas: 'ResourceQuotas', limitRanges: 'LimitRanges' } as const;

function inNamespace<T extends ResourceQuota | LimitRange>(
  section: Observed<T[]> | undefined,
  name: string,
): T[] {
  return section?.value.filter(({ metadata }) => (metadata.namespace ?? 'default') === name) ?? [];
}

export function admit({ limitRanges }: ClusterContents, workload: Workload): Admitted {
  const ranges = workload.namespaceGiven ? inNamespace(limitRanges, workload.namespace) : [];
  return { workload, demand: applyLimitRanges(workload.demand, ranges) };
}

export function quotasOf({ resourceQuotas }: ClusterContents, workload: Workload): ResourceQuota[] {
  return workload.namespaceGiven ? inNamespace(resourceQuotas, workload.namespace) : [];
}

/** The sections whose objects shape the answer, and so its age. What is missing or old goes in `notEvaluated`. */
export function namespaceSources(
  contents: ClusterContents,
  { namespace, namespaceGiven }: Workload,
  notEvaluated: Set<string>,
): Observed<unknown>[] {
  return (['resourceQuotas', 'limitRanges'] as const).flatMap((name) => {
    const section = contents[name];
    const applies = inNamespace<ResourceQuota | LimitRange>(section, namespace).length > 0;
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
