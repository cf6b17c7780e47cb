// The API server's RuntimeClass admission plugin.
import { quoted } from '../../invalid-input.js';
import type { RuntimeClass } from '../../kubernetes/class-objects.js';
import { requirementsOf } from '../../kubernetes/label-selector.js';
import type { ResourceList } from '../../kubernetes/objects.js';
import { parseQuantity } from '../../kubernetes/quantity.js';
import { own } from '../../lookup.js';
import { intersectTerms } from '../../workload/merged-affinity.js';
import { type PodRequests, requestsOf } from '../../workload/pod-resources.js';
import type { PodSet } from '../../workload/pod-set.js';
import { type AdmissionStep, refused } from './admitted.js';
import { derived } from './derived.js';

export const runtimeClass: AdmissionStep = (admitted, objects) => {
  const { runtimeClassName: name, runtimeClassObject: given, nodeSelector } = admitted.podSet;
  const written = admitted.resources.pod.overhead;
  const hasOverhead = written !== undefined && Object.keys(written).length > 0;
  if (name === undefined) {
    return hasOverhead ? refused(admitted, 'overhead is set without a RuntimeClass: leave it out') : admitted;
  }
  if (!given && !objects.peek('runtimeClasses')) {
    const error = objects.contents.errors.runtimeClasses;
    objects.notEvaluated.add(
      `runtimeClassName: the overhead, nodes and tolerations of RuntimeClass ${name}, since the cluster has not ` +
        `reported its RuntimeClasses${error ? ` (${error.reason}: ${error.message})` : ''}`,
    );
    return admitted;
  }
  const found = given ?? objects.read('runtimeClasses')!.get(name);
  if (!found) return refused(admitted, `the cluster has no RuntimeClass ${name}`);

  const { overhead: { podFixed } = {}, scheduling } = found;
  const completed = {
    ...admitted,
    podSet: scheduling ? withScheduling(admitted.podSet, scheduling) : admitted.podSet,
    resources: podFixed ? withOverhead(admitted.resources, podFixed) : admitted.resources,
  };
  if (hasOverhead && !areEqual(written, podFixed))
    return refused(completed, `overhead differs from that of RuntimeClass ${name}: leave it out`);
  for (const [key, value] of Object.entries(scheduling?.nodeSelector ?? {})) {
    const wanted = own(nodeSelector, key) ?? value;
    if (wanted !== value)
      return refused(
        completed,
        `nodeSelector has ${key}=${quoted(wanted)}, but RuntimeClass ${name} has ${quoted(value)}`,
      );
  }
  return completed;
};

const withScheduling = derived(
  (podSet: PodSet, { nodeSelector, tolerations = [] }: NonNullable<RuntimeClass['scheduling']>): PodSet => {
    const matchExpressions = requirementsOf({ matchLabels: nodeSelector });
    return {
      ...podSet,
      nodeTerms:
        matchExpressions.length > 0
          ? intersectTerms(podSet.nodeTerms, [{ matchExpressions }])
          : podSet.nodeTerms,
      tolerations: [...podSet.tolerations, ...tolerations],
    };
  },
);

const withOverhead = derived(({ pod, refusals }: PodRequests, overhead: ResourceList): PodRequests => ({
  ...requestsOf({ ...pod, overhead }),
  refusals,
}));

function areEqual(a: ResourceList, b: ResourceList = {}): boolean {
  return (
    Object.keys(a).length === Object.keys(b).length &&
    Object.entries(a).every(
      ([name, amount]) => Object.hasOwn(b, name) && parseQuantity(b[name]!) === parseQuantity(amount),
    )
  );
}
