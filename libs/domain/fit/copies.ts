import type { ClusterContents } from '../cluster/cluster-contents.js';
import type { ReservedPods } from '../reservations/reserved-pods.js';
import type { Workload } from '../workload/workload.js';
import type { FitOptions } from './fit-options.js';
import { type Fit, fit } from './fit.js';

/** With one pod set, `replicas` counts its pods. With several there are only whole `copies`. */
export type WorkloadFit = Fit & { copies?: number };

export function fitWorkload(
  contents: ClusterContents,
  { podSets }: Workload,
  options: FitOptions = {},
): WorkloadFit {
  if (podSets.length === 1) {
    const [answer, { count }] = [fit(contents, podSets[0]!, options), podSets[0]!];
    return {
      ...answer,
      copies: answer.replicas === undefined || count === 0 ? undefined : Math.floor(answer.replicas / count),
    };
  }
  const alone = podSets.map((podSet) => ({ podSet, answer: fit(contents, podSet, options) }));
  const unknown = alone.find(({ answer }) => answer.replicas === undefined);
  if (unknown) return unknown.answer;

  // The pod set with the fewest places goes first, so that small pods do not take the only nodes that it fits.
  const copiesAlone = ({ podSet, answer }: (typeof alone)[number]): number =>
    Math.floor(answer.replicas! / podSet.count);
  alone.sort((a, b) => copiesAlone(a) - copiesAlone(b));

  /** Assumes the copies' pod sets one after another, and gives the answer for the first that does not fit. */
  const obstacleTo = (copies: number): Fit | undefined => {
    const reserved: ReservedPods[] = [...(options.reserved ?? [])];
    for (const { podSet } of alone) {
      const answer = fit(contents, podSet, { ...options, reserved });
      if ((answer.replicas ?? 0) < copies * podSet.count) return answer;
      reserved.push({ podSet, count: copies * podSet.count, nodeGroup: options.scope?.name });
    }
    return undefined;
  };

  let [copies, tooMany] = [0, copiesAlone(alone[0]!) + 1];
  while (tooMany - copies > 1) {
    const middle = Math.floor((copies + tooMany) / 2);
    if (obstacleTo(middle)) tooMany = middle;
    else copies = middle;
  }
  const { reasons, stale, observationTime } = obstacleTo(tooMany)!;
  const notEvaluated = [
    ...new Set(alone.flatMap(({ answer }) => answer.notEvaluated)),
    'another packing of the pod sets may hold more copies; this count can be reached',
  ];
  return { copies, reasons, notEvaluated, orderDependent: true, stale, observationTime };
}
