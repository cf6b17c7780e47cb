import type { Taint } from '../kubernetes.js';
import { CORDONED, READY, UNREACHABLE } from '../node-columns.js';
import type { NodeMask, NodeSet } from '../node-set.js';
import type { TemplateSpec, Toleration } from './pod-template.js';
import type { Room } from './room.js';

const NOT_READY_KEY = 'node.kubernetes.io/not-ready';
const UNREACHABLE_KEY = 'node.kubernetes.io/unreachable';
const CORDON_KEY = 'node.kubernetes.io/unschedulable';
const FLAG_VALUES = 16;

/** Admission lets every pod stay a while on a failing node, and the kubelet ignores NoSchedule. */
export function withDefaultTolerations({ tolerations = [], nodeName }: TemplateSpec): Toleration[] {
  return [
    ...tolerations,
    ...[NOT_READY_KEY, UNREACHABLE_KEY].map((key) => ({ key, operator: 'Exists', effect: 'NoExecute' })),
    ...(nodeName ? [{ operator: 'Exists', effect: 'NoSchedule' }] : []),
  ];
}

export function repels(taint: Taint, tolerations: readonly Toleration[]): boolean {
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
  const barred = (key: string): boolean => repels({ key, effect: 'NoSchedule' }, tolerations);
  if (flags & CORDONED && barred(CORDON_KEY)) return `cordoned (untolerated taint ${CORDON_KEY})`;
  const key = flags & UNREACHABLE ? UNREACHABLE_KEY : NOT_READY_KEY;
  return !(flags & READY) && barred(key) ? `not ready (untolerated taint ${key})` : undefined;
}

/** Closes the nodes whose taints, cordon or readiness keep the pod away. Returns the others. */
export function filterTaints(room: Room, nodes: NodeSet, tolerations: readonly Toleration[]): NodeMask {
  const causeOf = (reason: string | undefined): number => (reason ? room.cause(reason) : 0);
  const byFlags = new Int32Array(FLAG_VALUES).map((_zero, flags) => causeOf(stateReason(flags, tolerations)));
  const byTaints = new Int32Array(nodes.taintSets.length).map((_zero, code) => {
    const taint = nodes.taintSets[code]!.find((each) => repels(each, tolerations));
    return causeOf(taint && `untolerated taint ${taint.key}`);
  });

  const { flags, taintCodes } = nodes;
  const tolerated = new Uint8Array(nodes.size).fill(1);
  for (let node = 0; node < tolerated.length; node++) {
    const cause = byFlags[flags[node]!]! || byTaints[taintCodes[node]!]!;
    if (cause === 0) continue;
    tolerated[node] = 0;
    room.cap(node, 0, cause);
  }
  return tolerated;
}
