import type { ClusterState } from '../cluster/cluster-state.js';
import { ClusterObjects } from '../fit/admission/cluster-objects.js';
import type { Scratch } from '../fit/feasible-nodes.js';
import { hasPodRules } from '../fit/pod-request.js';
import type { Requirement } from '../kubernetes/objects.js';
import { gapsInPools, poolsOf, whyScaleUpIsUnknown } from '../node-pools/cluster-pools.js';
import { bindWaiting } from '../node-pools/grown-cluster.js';
import { type AddedNodes, byPool, Growth, MAX_NEW_NODES } from '../node-pools/growth.js';
import { PoolSamples } from '../node-pools/offers.js';
import { CLOUD_MAY_REFUSE, describeOffers, SCALE_UP } from '../node-pools/scale-up.js';
import { MAX_WAITING_KINDS, waitingPods } from '../pending/waiting-pods.js';
import type { Steps } from '../steps.js';
import type { Displaced } from './displaced.js';
import type { FrozenCluster } from './frozen-cluster.js';
import { type Outcome, outcomeOf } from './outcome.js';
import { inRounds } from './rebinder.js';

const MAX_GROWN_GROUPS = 2000;

export interface ScaledOutcome extends Outcome {
  pools: AddedNodes[];
  unknownPools?: string[];
}

/** Lets the pools add nodes for the pods that are stranded in `state`. Without `outcome`, the notes say why. */
export function* afterScaleUp(
  { contents, state: before }: FrozenCluster,
  lost: Requirement[],
  displaced: readonly Displaced[],
  state: ClusterState,
  scratch: Scratch,
): Steps<{ outcome?: ScaledOutcome; orderDependent?: boolean; notes: string[] }> {
  const stranded = displaced.filter((each) => each.missing > 0);
  const objects = new ClusterObjects(contents);
  const waiting = stranded.length > 0 ? waitingPods(before, [], objects) : [];
  const unanswerable =
    whyScaleUpIsUnknown(contents) ??
    (stranded.length > MAX_GROWN_GROUPS || waiting.length > MAX_WAITING_KINDS
      ? 'too many kinds of pods are stranded or pending to work out their new nodes'
      : undefined);
  if (unanswerable) return { notes: [SCALE_UP + unanswerable] };

  const samples = new PoolSamples(poolsOf(contents, lost), before, scratch);
  const growth = new Growth(state, samples, scratch);
  for (const each of waiting) yield void bindWaiting(growth, each, objects);
  const notes = growth.added.length > 0 ? ['pods that were pending before take new nodes first'] : [];
  let rivals = Math.sign(growth.added.length);
  const admitted = stranded.filter(({ request }) => request.resources.refusals.length === 0);
  yield* inRounds(admitted, function* (each) {
    yield void (each.missing = growth.bind(each.request, each.missing));
  });

  const unknownPools = new Set<string>();
  let isTight = false;
  for (const { pod, request, missing } of admitted) {
    const found = samples.offersFor([request]);
    if (missing === 0) found.unknown.clear();
    for (const name of found.unknown.keys()) unknownPools.add(name);
    notes.push(...describeOffers(found));
    if (found.offers.length > 0) rivals++;
    isTight ||=
      growth.openAmong(found.offers).length < found.offers.length || (missing > 0 && hasPodRules(pod));
    yield;
  }
  const orderDependent = growth.added.length > 0 && rivals > 1 && isTight;
  if (orderDependent)
    notes.unshift('several kinds of pods compete for the new nodes, so another order may strand others');
  if (growth.added.length > 0) notes.unshift(CLOUD_MAY_REFUSE);
  if (growth.isCut) notes.push(`it stopped at ${MAX_NEW_NODES} new nodes`);
  if (stranded.length > 0) notes.push(...gapsInPools(contents).gaps);
  const outcome = {
    ...(yield* outcomeOf(displaced, growth.state, scratch)),
    pools: byPool(growth.added),
    unknownPools: unknownPools.size > 0 ? [...unknownPools] : undefined,
  };
  return { outcome, orderDependent, notes: [...new Set(notes)].map((note) => SCALE_UP + note) };
}
