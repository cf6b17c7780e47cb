import type { FitOptions } from '../fit-options.js';
import type { Admitted } from '../admission/admitted.js';
import { getOrCreate } from '../../lookup.js';
import { withoutLowerPriority } from '../preemption/lower-priority.js';
import { isNodeByNode } from '../preemption/pods-in-the-way.js';
import { canPreempt, VICTIMS_VARY, whyPreemptionIsUnknown } from '../preemption/preemption.js';
import { preemptionHint, VOLUMES_OF_VICTIMS } from '../preemption/room.js';
import { type Victims, victimsOf } from '../preemption/victims.js';
import type { Gang } from './members.js';
import { pack } from './packer.js';
import type { PreparedGang } from './prepare-gang.js';

const MIXED = 'preemption: the pod sets differ in priority or policy, and each counts as the weakest of them';
const ACROSS_NODES = 'preemption: pods that could be evicted bear on an affinity or a spread across nodes';

/** `copies` fit today, and quota allows `limit`. */
export function gangPreemption(
  gang: Gang,
  { copies, limit }: { copies: number; limit: number },
  { notEvaluated, problemIn }: PreparedGang,
  { include }: FitOptions,
): { withPreemption?: { copies: number; victims: Victims[] }; hint?: string } {
  const { state } = gang;
  const requests = gang.members.map(({ request }) => request);
  const priority = Math.min(...requests.map((request) => request.priority ?? -Infinity));
  const mayGain = copies < limit && requests.every((request) => canPreempt(state, request));
  const isModelled = !mayGain || requests.every(({ podSet }) => isNodeByNode(state, priority, podSet));
  const hasVolumes = requests.some(({ podSet }) => podSet.volumes.length > 0);
  const packWithout = (most: number): ReturnType<typeof pack> => {
    const problem = problemIn(withoutLowerPriority(state, priority));
    return pack(problem.gang, problem.parts, most);
  };
  if (!include?.includes('preemption'))
    return mayGain && isModelled && packWithout(copies + 1).copies > copies
      ? { hint: preemptionHint(hasVolumes) }
      : {};

  const unknown = requests.map((request) => whyPreemptionIsUnknown(state, request)).find(Boolean);
  if (unknown || !isModelled) {
    notEvaluated.add(unknown ?? ACROSS_NODES);
    return {};
  }
  const stronger = requests.filter((request) => canPreempt(state, request));
  if (stronger.some((request) => !mayGain || request.priority !== priority) && copies < limit)
    notEvaluated.add(MIXED);
  const found = mayGain ? packWithout(limit) : undefined;
  if (!found || found.copies <= copies) return { withPreemption: { copies, victims: [] } };

  if (found.copies < found.ceiling)
    notEvaluated.add(`with preemption, another packing may hold more copies, ${found.ceiling} at most`);
  notEvaluated.add(VICTIMS_VARY);
  if (hasVolumes) notEvaluated.add(VOLUMES_OF_VICTIMS);
  const demand = new Map<number, { admitted: Admitted; count: number }[]>();
  for (const member of found.packing.gang.members) {
    for (const [node, count] of found.packing.countsOf(member))
      getOrCreate(demand, node, () => []).push({ admitted: member.request, count });
  }
  return {
    withPreemption: { copies: found.copies, victims: victimsOf(state, priority, demand) },
    hint: preemptionHint(hasVolumes),
  };
}
