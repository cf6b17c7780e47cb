import type { Cycle } from '../filters/filter.js';
import { BindingRun } from './binding-run.js';
import { countUnderLimit, foldLimits } from './domain-limits.js';
import { alwaysEndsAt } from './every-order.js';

/** How many replicas the feasible nodes take together, and whether another order of binding may give another count. */
export function countReplicas(cycle: Cycle): { replicas: number; orderDependent: boolean } {
  const { feasible, notEvaluated, firstReplicaChose } = cycle;
  const limits = foldLimits(feasible, cycle.limits);
  if (limits.length <= 1) {
    const replicas = limits[0] ? countUnderLimit(feasible, limits[0]) : feasible.total();
    return { replicas: Math.min(replicas, Number.MAX_SAFE_INTEGER), orderDependent: firstReplicaChose };
  }

  const open = feasible.open();
  const run = new BindingRun(feasible.replicas, limits, open);
  if (!run.complete) notEvaluated.add(`the count stopped at ${run.total} replicas; more may fit`);
  const orderDependent = firstReplicaChose || !alwaysEndsAt(run.total, feasible.replicas, limits, open);
  const causes = new Map(limits.map(({ reason }) => [reason, feasible.cause(reason)]));
  for (let index = 0; index < open.length; index++) {
    const node = open[index]!;
    const obstacle = run.obstacle(node);
    if (obstacle) feasible.cap(node, run.placed[node]!, causes.get(obstacle.reason)!);
  }
  return { replicas: run.total, orderDependent };
}
