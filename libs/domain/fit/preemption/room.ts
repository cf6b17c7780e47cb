// What the answer for one pod set says about preemption.
import type { ClusterState } from '../../cluster/cluster-state.js';
import type { PodSetRequest } from '../filters/filter.js';
import type { FitOptions } from '../fit-options.js';
import type { Prepared } from '../prepare.js';
import { canPreempt, gainsByPreemption, preempt, whyPreemptionIsUnknown } from './preemption.js';
import type { Victims } from './victims.js';

export const VOLUMES_OF_VICTIMS =
  'preemption: pods that must go only for their volumes are not among the victims, and may be on a node with no room';

interface Today {
  replicas: number;
  /** The most that quota and admission allow. */
  allowed: number;
  /** Reserved replicas of this very pod set, which are not in the state and come first. */
  promised: number;
}

export function roomByPreemption(
  state: ClusterState,
  request: PodSetRequest,
  { replicas, allowed, promised }: Today,
  { scratch, notEvaluated }: Prepared,
  { include }: FitOptions,
): { withPreemption?: { replicas: number; victims: Victims[] }; hint?: string } {
  const mayGain = replicas < allowed && canPreempt(state, request);
  const hasVolumes = request.podSet.volumes.length > 0;
  if (!include?.includes('preemption')) {
    if (!mayGain) return {};
    const { gains, orderDependent } = gainsByPreemption(state, request, scratch, replicas + promised);
    return gains ? { hint: preemptionHint(orderDependent || hasVolumes) } : {};
  }

  const unknown = whyPreemptionIsUnknown(state, request);
  if (unknown) {
    notEvaluated.add(unknown);
    return {};
  }
  const found = mayGain ? preempt(state, request, scratch, allowed + promised) : undefined;
  for (const note of found?.notEvaluated ?? []) notEvaluated.add(note);
  if (!found || found.replicas - promised <= replicas) return { withPreemption: { replicas, victims: [] } };
  if (hasVolumes) notEvaluated.add(VOLUMES_OF_VICTIMS);
  return {
    withPreemption: { replicas: found.replicas - promised, victims: found.victims },
    hint: preemptionHint(found.orderDependent || hasVolumes),
  };
}

export function preemptionHint(isInDoubt: boolean): string {
  return `preempting pods of lower priority ${isInDoubt ? 'may' : 'would'} make room for more`;
}
