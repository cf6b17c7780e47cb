import { CORDONED, FLAG_COMBINATIONS, READY, UNREACHABLE } from '../../cluster/node-info.js';
import type { NodeMask, NodeSet } from '../../cluster/node-set.js';
import type { Toleration } from '../../kubernetes/objects.js';
import { CORDON_KEY, doesNotTolerate, NOT_READY_KEY, UNREACHABLE_KEY } from '../../kubernetes/taints.js';
import { FeasibleNodes, Scratch } from '../feasible-nodes.js';
import type { Filter } from './filter.js';

/** A node's state stands for the taint that the node controller gives it, whether or not that has arrived. */
function stateReason(flags: number, tolerations: readonly Toleration[]): string | undefined {
  const barred = (key: string): boolean => doesNotTolerate({ key, effect: 'NoSchedule' }, tolerations);
  if (flags & CORDONED && barred(CORDON_KEY)) return `cordoned (untolerated taint ${CORDON_KEY})`;
  const key = flags & UNREACHABLE ? UNREACHABLE_KEY : NOT_READY_KEY;
  return !(flags & READY) && barred(key) ? `not ready (untolerated taint ${key})` : undefined;
}

/** Drops the nodes whose cordon, readiness or taints keep the pod away. */
export const taints: Filter = ({ state, podSet, feasible }) =>
  dropUntolerated(feasible, state.nodes, podSet.tolerations);

export function toleratedNodes(nodes: NodeSet, tolerations: readonly Toleration[]): NodeMask {
  const feasible = new FeasibleNodes(nodes.order, 0, new Scratch());
  dropUntolerated(feasible, nodes, tolerations);
  const mask = new Uint8Array(nodes.slotCount);
  for (const node of feasible.slots) mask[node] = 1;
  return mask;
}

function dropUntolerated(feasible: FeasibleNodes, nodes: NodeSet, tolerations: readonly Toleration[]): void {
  const byFlags: (string | undefined)[] = [];
  for (let flags = 0; flags < FLAG_COMBINATIONS; flags++)
    byFlags.push(nodes.hasFlags(flags) ? stateReason(flags, tolerations) : undefined);
  feasible.dropByCode(nodes.flags, byFlags);
  const { codes, values } = nodes.taints;
  feasible.dropByCode(
    codes,
    values.map((list) => {
      const taint = list.find((each) => doesNotTolerate(each, tolerations));
      return taint && `untolerated taint ${taint.key}`;
    }),
  );
}
