// Why a pod has no node, in the scheduler's own words.
import type { Pod } from './objects.js';

type Condition = NonNullable<NonNullable<Pod['status']>['conditions']>[number];

const UNSCHEDULABLE = 'Unschedulable';
const SEPARATOR = ', ';
const MAX_LENGTH = 1000;

/**
 * The PodScheduled condition of a pod that the scheduler has turned down. Its message loses the numbers of nodes, which
 * would make replicas differ, and every quoted name, which may be a pod's:
 *
 *     0/5 nodes are available: 3 Insufficient cpu, 2 node(s) were unschedulable. preemption: 0/5 nodes are ...
 *     Insufficient cpu, node(s) were unschedulable
 */
export function unscheduledCondition({ spec, status }: Pod): Condition | undefined {
  const found = spec?.nodeName ? undefined : status?.conditions?.find(isScheduled);
  if (!found?.reason) return undefined;
  const { type, reason, message, lastTransitionTime } = found;
  // An error's message is free text, and often has the pod's name without quotes.
  if (reason !== UNSCHEDULABLE) return { type, reason };
  if (typeof message !== 'string') return { type, reason, lastTransitionTime };
  const reasons = message
    .slice(0, 4 * MAX_LENGTH)
    .split(/\.? (?:preemption:|no new claims to deallocate)/)[0]!
    .replace(/^\d+\/\d+ nodes are available: |\.$/g, '')
    .replace(/"[^"]*("|$)/g, '"..."')
    .split(SEPARATOR)
    .map((each) => each.replace(/^\d+ /, ''));
  const shared = [...new Set(reasons)].sort().join(SEPARATOR).slice(0, MAX_LENGTH);
  return { type, reason, message: shared, lastTransitionTime };
}

/** Of a trimmed pod. Undefined until the scheduler has tried it. */
export function schedulerReasons({ status }: Pod): string[] | undefined {
  const { reason, message } = status?.conditions?.find(isScheduled) ?? {};
  return message?.split(SEPARATOR) ?? (reason ? [reason] : undefined);
}

/** When the scheduler first found no node for a trimmed pod. 0 if it does not say, and undefined if it has not. */
export function unschedulableSince({ status }: Pod): number | undefined {
  const { reason, lastTransitionTime = '' } = status?.conditions?.find(isScheduled) ?? {};
  return reason === UNSCHEDULABLE ? Date.parse(lastTransitionTime) || 0 : undefined;
}

function isScheduled({ type }: Condition): boolean {
  return type === 'PodScheduled';
}
