import type { ClusterContents } from '../cluster/cluster-contents.js';
import { admit } from '../fit/admission/admit.js';
import { ClusterObjects } from '../fit/admission/cluster-objects.js';
import type { Fit } from '../fit/fit.js';
import { matchingTerms } from '../fit/filters/node-affinity.js';
import type { NodeSelectorTerm } from '../kubernetes/objects.js';
import type { Workload } from '../workload/workload.js';

/** Whether a reason is one of `unmatchedPodSets`. */
export const isNoMatchingNode = (reason: string): boolean =>
  /^no node (of the node group )?matches /.test(reason);

/**
 * Why the workload's pods have no node in the cluster, however much room were made. Only labels count: taints and
 * cordons pass, and leave running pods where they are. Empty unless the data is fresh and whole.
 */
export function unmatchedPodSets(contents: ClusterContents, { podSets }: Workload, fit: Fit): string[] {
  const { state, warnings = [] } = contents;
  if (!state || state.stale || fit.stale || warnings.length > 0) return [];
  const matchesNone = (terms: NodeSelectorTerm[] | undefined): boolean =>
    terms !== undefined && !matchingTerms(state.value.nodes, terms).includes(1);

  const unmatched = podSets
    .filter(
      (podSet) =>
        podSet.count > 0 && matchesNone(admit(podSet, new ClusterObjects(contents)).podSet.nodeTerms),
    )
    .map(({ name }) => (podSets.length > 1 ? `pod set ${name}'s` : "the pods'"))
    .map((whose) => `no node matches ${whose} node selector or affinity`);
  if (unmatched.length > 0) return unmatched;
  // A fit's affinity has its node group merged in.
  const merged = fit.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms;
  return matchesNone(merged) ? ['no node of the node group matches the pods'] : [];
}
