// What the answer for one pod set says about preemption.
import type { ClusterState } from '../../cluster/cluster-state.js';
import type { PodSetRequest } from '../filters/filter.js';
import type { FitOptions } from '../fit-options.js';
import type { Prepared } from '../prepare.js';
import { canPreempt, gainsByPreemption, preempt, whyPreemptionIsUnknown } from './preemption.js';
import type { Victims } from './victims.js';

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
  if (!include?.includes('preemption')) {
    if (!mayGain) return {};
    const { gains, orderDependent } = gainsByPreemption(state, request, scratch, replicas + promised);
    return gains ? { hint: preemptionHint(orderDependent) } : {};
  }

  const unknown = whyPreemptionIsUnknown(state, request);
  if (unknown) {
    notEvaluated.add(unknown);
    return {};
  }
  const found = mayGain ? preempt(state, request, scratch, allowed + promised) : undefined;
  for (const note of found?.notEvaluated ?? []) notEvaluated.add(note);
  if (!found || found.replicas - promised <= replicas) return { withPreemption: { replicas, victims: [] } };
  return {
    withPreemption: { replicas: found.replicas - promised, victims: found.victims },
    hint: preemptionHint(found.orderDependent),
  };
}

export function preemptionHint(orderDependent: boolean): string {
  return `preempting pods of lower priority ${orderDependent ? 'may' : 'would'} make room for more`;
}
