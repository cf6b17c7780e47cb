import type { ClusterContents } from '../cluster/cluster-contents.js';
import { ClusterObjects } from '../fit/admission/cluster-objects.js';
import { fitWorkload, type WorkloadFit } from '../fit/copies.js';
import type { FitOptions } from '../fit/fit-options.js';
import { gangCaps, leastOf } from '../fit/gangs/gang-caps.js';
import { capsOn, prepare, type Prepared } from '../fit/prepare.js';
import { waitingFor, waitingPods } from '../pending/waiting-pods.js';
import type { Workload } from '../workload/workload.js';
import { poolsOf } from './cluster-pools.js';
import { scaleUp, scaleUpHint } from './scale-up.js';

/** Today's room, with the pods that wait for it and the room that node pools could add. */
export function fitInContext(
  contents: ClusterContents,
  workload: Workload,
  options: FitOptions,
): WorkloadFit {
  const today = fitWorkload(contents, workload, options);
  if (!contents.state || (today.replicas ?? today.copies) === undefined) return today;
  const state = contents.state.value;
  const wantsScaleUp = options.include?.includes('scaleUp');
  const waiting = waitingPods(
    state,
    options.reserved,
    wantsScaleUp ? new ClusterObjects(contents) : undefined,
  );
  if (!wantsScaleUp && waiting.length === 0 && poolsOf(contents).length === 0) return today;

  const present = workload.podSets.filter(({ count }, _index, all) => count > 0 || all.length === 1);
  const prepared = prepare(contents, present, options);
  if ('reasons' in prepared) return today;
  const requests = prepared.podSets.map(({ admitted }) => ({ ...admitted, scope: options.scope }));
  const question = { contents, workload, options, prepared, waiting };
  const hint = wantsScaleUp || isCapped(prepared, today) ? undefined : scaleUpHint(question);
  return {
    ...today,
    waiting: waiting.length > 0 ? waitingFor(state, waiting, requests, prepared.scratch) : undefined,
    ...(hint && { reasons: [...today.reasons, hint] }),
    ...(wantsScaleUp && scaleUp(question, today)),
  };
}

/** Whether a quota or the API server allows no more, however many nodes there are. */
function isCapped(prepared: Prepared, { replicas, copies = 0 }: WorkloadFit): boolean {
  if (replicas === undefined) return leastOf(gangCaps(prepared)) <= copies;
  return capsOn(prepared.podSets[0]!, prepared).some((cap) => cap.replicas <= replicas);
}
