import type { ClusterContents } from '../cluster/cluster-contents.js';
import type { WithScaleUp } from '../node-pools/scale-up.js';
import type { Waiting } from '../pending/waiting-pods.js';
import type { Workload } from '../workload/workload.js';
import type { FitOptions } from './fit-options.js';
import { fit, nodesToAssume } from './fit.js';
import { fitGang, type GangFit } from './gangs/fit-gang.js';
import { type HeldNodes, holdGang } from './gangs/hold-gang.js';

/** With one pod set, `replicas` counts its pods. With several there are only whole `copies`. */
export type WorkloadFit = GangFit & { withScaleUp?: WithScaleUp; waiting?: Waiting };

const needsPacking = ({ podSets, together = [] }: Workload): boolean =>
  podSets.length > 1 || together.length > 0;

export function fitWorkload(
  contents: ClusterContents,
  workload: Workload,
  options: FitOptions = {},
): WorkloadFit {
  if (workload.podSets.length > 1) return fitGang(contents, workload, options);
  const podSet = workload.podSets[0]!;
  const answer: WorkloadFit = fit(contents, podSet, options);
  if (answer.replicas === undefined || podSet.count === 0) return answer;
  const copiesIn = (replicas: number): number => Math.floor(replicas / podSet.count);
  answer.copies = copiesIn(answer.replicas);
  if (answer.withPreemption) answer.withPreemption.copies = copiesIn(answer.withPreemption.replicas!);

  const wantsAssignment = answer.copies > 0 && options.include?.includes('assignment');
  if (!needsPacking(workload) && !wantsAssignment) return answer;
  const include = needsPacking(workload) ? options.include : (['assignment'] as const);
  const gang = fitGang(contents, workload, { ...options, include });
  const notEvaluated = [...new Set([...answer.notEvaluated, ...gang.notEvaluated])];
  if (!needsPacking(workload)) return { ...answer, notEvaluated, assignment: gang.assignment };
  const withPreemption = gang.withPreemption && {
    replicas: answer.withPreemption?.replicas,
    ...gang.withPreemption,
  };
  return { ...answer, ...gang, copies: gang.copies, notEvaluated, withPreemption };
}

/** For each pod set, the nodes on which to assume its share of copies that `fitWorkload` has found room for. */
export function nodesForCopies(
  contents: ClusterContents,
  workload: Workload,
  copies: number,
  options: FitOptions,
): HeldNodes {
  if (needsPacking(workload)) return holdGang(contents, workload, copies, options);
  const podSet = workload.podSets[0]!;
  return { nodes: [nodesToAssume(contents, podSet, copies * podSet.count, options)] };
}
