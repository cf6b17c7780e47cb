import type { NodeSet } from '../cluster/node-set.js';
import type { Fit } from '../fit/fit.js';
import { termsNaming } from '../fit/node-terms.js';
import type { Workload } from '../workload/workload.js';
import type { AssumedNodes } from './reserved-pods.js';

/** For each pod set of a gang, the node affinity for the nodes that are held for it. They all meet the template's own. */
export function assignmentOf(
  { podSets, together }: Workload,
  assumed: readonly AssumedNodes[],
  nodes: NodeSet,
): { podSet: string; nodeAffinity: NonNullable<Fit['nodeAffinity']> }[] | undefined {
  if (podSets.length === 1 && !together) return undefined;
  return podSets.flatMap(({ name }, index) => {
    const slots = assumed[index]!.map(([node]) => node)
      .sort()
      .flatMap((node) => nodes.find(node) ?? []);
    const required = { nodeSelectorTerms: termsNaming(slots, nodes) };
    return slots.length > 0
      ? [{ podSet: name, nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: required } }]
      : [];
  });
}
