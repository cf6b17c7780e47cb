import type { AdmissionStep } from './admitted.js';
import { extendedResourcesOf } from './requested-extended-resources.js';

/**
 * A scheduler extender, such as HAMi's, can hand out a resource that no node lists. By kube-scheduler's own rules no
 * pod that requests it is bound, so one that is gives the extender away. This step comes after DRA's, which takes the resources
 * that stand for devices out of the requests.
 */
export const unlistedResources: AdmissionStep = (admitted, { contents, notEvaluated }) => {
  const state = contents.state?.value;
  for (const resource of extendedResourcesOf(admitted.resources)) {
    if (!state || !admitted.resources.requests.has(resource) || state.nodes.offers(resource)) continue;
    if (hasNegative(state.free(resource))) {
      notEvaluated.add(
        `${resource}: running pods request it, though no node lists it, so another scheduler may hand it out`,
      );
    }
  }
  return admitted;
};

function hasNegative(amounts: Float64Array): boolean {
  for (let node = 0; node < amounts.length; node++) if (amounts[node]! < 0) return true;
  return false;
}
