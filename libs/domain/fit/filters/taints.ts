import type { Taint, Toleration } from '../../kubernetes/objects.js';
import { CORDONED, READY, UNREACHABLE } from '../../cluster/node-columns.js';
import type { NodeMask, NodeSet } from '../../cluster/node-set.js';
import { Candidates } from '../candidates.js';
import type { TemplateSpec } from '../../workload/pod-template.js';

const NOT_READY_KEY = 'node.kubernetes.io/not-ready';
const UNREACHABLE_KEY = 'node.kubernetes.io/unreachable';
const CORDON_KEY = 'node.kubernetes.io/unschedulable';
const FLAG_VALUES = 2 * UNREACHABLE;

/** Admission lets every pod stay a while on a failing node, and the kubelet ignores NoSchedule. */
export function withDefaultTolerations({ tolerations = [], nodeName }: TemplateSpec): Toleration[] {
  return [
    ...tolerations,
    ...[NOT_READY_KEY, UNREACHABLE_KEY].map((key) => ({ key, operator: 'Exists', effect: 'NoExecute' })),
    ...(nodeName ? [{ operator: 'Exists', effect: 'NoSchedule' }] : []),
  ];
}

export function doesNotTolerate(taint: Taint, tolerations: readonly Toleration[]): boolean {
  if (taint.effect !== 'NoSchedule' && taint.effect !== 'NoExecute') return false;
  return !tolerations.some(
    ({ key, operator, value = '', effect }) =>
      (!effect || effect === taint.effect) &&
      (!key || key === taint.key) &&
      (operator === 'Exists' || value === (taint.value ?? '')),
  );
}

/** A node's state stands for the taint that the node controller gives it, whether or not that has arrived. */
function stateReason(flags: number, tolerations: readonly Toleration[]): string | undefined {
  const barred = (key: string): boolean => doesNotTolerate({ key, effect: 'NoSchedule' }, tolerations);
  if (flags & CORDONED && barred(CORDON_KEY)) return `cordoned (untolerated taint ${CORDON_KEY})`;
  const key = flags & UNREACHABLE ? UNREACHABLE_KEY : NOT_READY_KEY;
  return !(flags & READY) && barred(key) ? `not ready (untolerated taint ${key})` : undefined;
}

/** Drops the nodes whose cordon, readiness or taints keep the pod away. */
export function filterTaints(
  candidates: Candidates,
  nodes: NodeSet,
  tolerations: readonly Toleration[],
): void {
  const byFlags = new Array<string | undefined>(FLAG_VALUES).fill(undefined);
  for (const flags of nodes.distinctFlags) byFlags[flags] = stateReason(flags, tolerations);
  candidates.dropByCode(nodes.flags, byFlags);
  candidates.dropByCode(
    nodes.taintCodes,
    nodes.taintSets.map((taints) => {
      const taint = taints.find((each) => doesNotTolerate(each, tolerations));
      return taint && `untolerated taint ${taint.key}`;
    }),
  );
}

export function toleratedNodes(nodes: NodeSet, tolerations: readonly Toleration[]): NodeMask {
  const candidates = new Candidates(nodes.size);
  filterTaints(candidates, nodes, tolerations);
  const mask = new Uint8Array(nodes.size);
  for (const node of candidates.nodes) mask[node] = 1;
  return mask;
}
