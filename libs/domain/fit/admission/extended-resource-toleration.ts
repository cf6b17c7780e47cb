// The API server's ExtendedResourceToleration admission plugin, which is off unless the cluster's maker turns it on.
import type { NodeSet } from '../../cluster/node-set.js';
import type { Taint, Toleration } from '../../kubernetes/objects.js';
import { doesNotTolerate } from '../../kubernetes/taints.js';
import type { PodSet } from '../../workload/pod-set.js';
import { matchingTerms } from '../filters/node-affinity.js';
import type { AdmissionStep } from './admitted.js';
import { derived } from './derived.js';
import { extendedResourcesOf } from './requested-extended-resources.js';

export const extendedResourceToleration: AdmissionStep = (admitted, { contents, notEvaluated }) => {
  const isOn = contents.extendedResourceToleration;
  const resources = extendedResourcesOf(admitted.resources);
  if (isOn === false || resources.length === 0) return admitted;
  const podSet = withTolerations(admitted.podSet, resources);
  if (isOn) return { ...admitted, podSet };

  const taint =
    contents.state && decidingTaint(contents.state.value.nodes, admitted.podSet, podSet.tolerations);
  if (taint) {
    notEvaluated.add(
      `ExtendedResourceToleration: if the cluster has this plugin on, the pod tolerates the taint ${taint.key}. ` +
        "Set the cluster's extendedResourceToleration to say",
    );
  }
  return admitted;
};

const withTolerations = derived((podSet: PodSet, resources: readonly string[]): PodSet => ({
  ...podSet,
  tolerations: [
    ...podSet.tolerations,
    ...resources.map((key) => ({ key, operator: 'Exists', effect: 'NoSchedule' })),
  ],
}));

/** A taint that keeps the pods from one of their nodes, whose taints would all be tolerated with the plugin on. */
function decidingTaint(
  nodes: NodeSet,
  { tolerations, nodeTerms }: PodSet,
  ifOn: Toleration[],
): Taint | undefined {
  const { codes, values } = nodes.taints;
  const deciding = values.map((taints) =>
    taints.some((taint) => doesNotTolerate(taint, ifOn))
      ? undefined
      : taints.find((taint) => doesNotTolerate(taint, tolerations)),
  );
  if (!deciding.some(Boolean)) return undefined;
  const matching = nodeTerms && matchingTerms(nodes, nodeTerms);
  const node = nodes.order.find((slot) => deciding[codes[slot]!] !== undefined && matching?.[slot] !== 0);
  return node === undefined ? undefined : deciding[codes[node]!];
}
