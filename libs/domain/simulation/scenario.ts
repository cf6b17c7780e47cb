// One loss of nodes in one cluster. docs/simulations.md has the rules.
import type { ClusterState } from '../cluster/cluster-state.js';
import { ClusterObjects } from '../fit/admission/cluster-objects.js';
import { countReplicas } from '../fit/counting/count.js';
import type { Scratch } from '../fit/feasible-nodes.js';
import { runFilters } from '../fit/filters/filters.js';
import { hasPodRules } from '../fit/pod-request.js';
import { totalOf } from '../fit/prepare.js';
import { nodeReasons } from '../fit/reasons.js';
import type { Requirement } from '../kubernetes/objects.js';
import { gapsInPools, poolsOf, whyScaleUpIsUnknown } from '../node-pools/cluster-pools.js';
import { type AddedNodes, byPool, Growth, MAX_NEW_NODES } from '../node-pools/growth.js';
import { PoolSamples } from '../node-pools/offers.js';
import { bindWaiting, CLOUD_MAY_REFUSE, describeOffers } from '../node-pools/scale-up.js';
import { MAX_WAITING_KINDS, waitingPods } from '../pending/waiting-pods.js';
import { type WorkloadPods, WorkloadTally } from '../pending/workload-tally.js';
import type { Steps } from '../steps.js';
import { type Displaced, podsOfLostNodes } from './displaced.js';
import { doubtsAbout } from './doubts.js';
import type { FrozenCluster } from './frozen-cluster.js';
import { dependsOnOrder } from './order-of-binding.js';
import { Rebinder } from './rebinder.js';

/** Each group of pods with rules or volumes takes a run of the filters over every node. */
const MAX_NODE_VISITS = 25_000_000;
const MAX_GROWN_GROUPS = 2000;
const MAX_NOTES = 50;
const NODES_IN_A_STEP = 200;

export interface Loss {
  /** The selector, as text. */
  lost: string;
  selector: Requirement[];
}

interface Outcome {
  rebound: number;
  stranded: WorkloadPods[];
}

export interface Scenario extends Outcome {
  lost: string;
  nodes: number;
  displaced: number;
  withoutController: Omit<WorkloadPods, 'reasons'>[];
  withScaleUp?: Outcome & { pools: AddedNodes[]; unknownPools?: string[] };
  orderDependent?: boolean;
  notEvaluated: string[];
}

/** A string says why there is no answer. */
export function* simulateLoss(
  cluster: FrozenCluster,
  { lost, selector }: Loss,
  { scaleUp, scratch }: { scaleUp: boolean; scratch: Scratch },
): Steps<Scenario | string> {
  const { nodes } = cluster.state;
  const isLost = nodes.matching(selector);
  const slots = nodes.order.filter((slot) => isLost[slot]);
  const objects = new ClusterObjects(cluster.contents);
  const { displaced, withoutController } = yield* podsOfLostNodes(cluster, slots, objects);
  const ruled = displaced.filter(({ pod, claims }) => claims.length > 0 || hasPodRules(pod)).length;
  if (ruled * nodes.size > MAX_NODE_VISITS)
    return `losing ${lost} displaces ${ruled} kinds of pods with affinity, spread or volumes, which is too many for ${nodes.size} nodes`;

  const base = cluster.state.fork();
  for (const [index, slot] of slots.entries()) {
    base.removeNode(nodes.names[slot]!);
    if (index % NODES_IN_A_STEP === 0) yield;
  }
  const rebinder = new Rebinder(base, scratch);
  yield* rebinder.bindAll(displaced);
  const outcome = yield* outcomeOf(displaced, rebinder.state, scratch);
  const doubts = yield* doubtsAbout({ cluster, slots, displaced, rebinder, scratch });
  const orderDependent = doubts.mayChangeCount || (yield* dependsOnOrder(displaced, rebinder, scratch));
  const notes = doubts.notes;
  if (orderDependent) notes.unshift('another order of binding may strand more pods, or fewer');
  const withScaleUp = scaleUp
    ? yield* afterScaleUp(cluster, selector, displaced, rebinder.state, scratch, notes)
    : undefined;
  return {
    lost,
    nodes: slots.length,
    displaced: totalOf(displaced),
    ...outcome,
    withoutController: withoutController.list().map(({ reasons, ...pods }) => pods),
    withScaleUp,
    ...(orderDependent && { orderDependent }),
    notEvaluated: [...new Set([...objects.notEvaluated, ...notes])].slice(0, MAX_NOTES),
  };
}

function* outcomeOf(displaced: readonly Displaced[], state: ClusterState, scratch: Scratch): Steps<Outcome> {
  const stranded = new WorkloadTally();
  let rebound = 0;
  for (const each of displaced) {
    rebound += each.count - each.missing;
    if (each.missing === 0) continue;
    stranded.add(each.pod, each.missing, () => {
      const { refusals } = each.request.resources;
      if (refusals.length > 0) return refusals;
      const cycle = runFilters(state, each.request, scratch);
      countReplicas(cycle);
      return nodeReasons(cycle);
    });
    yield;
  }
  return { rebound, stranded: stranded.list() };
}

function* afterScaleUp(
  { contents, state: before }: FrozenCluster,
  lost: Requirement[],
  displaced: readonly Displaced[],
  state: ClusterState,
  scratch: Scratch,
  notes: string[],
): Steps<Scenario['withScaleUp']> {
  const note = (...lines: string[]): void => void notes.push(...lines.map((line) => `scale-up: ${line}`));
  const stranded = displaced.filter(
    ({ missing, request }) => missing > 0 && request.resources.refusals.length === 0,
  );
  const waiting = stranded.length > 0 ? waitingPods(before) : [];
  const unanswerable =
    whyScaleUpIsUnknown(contents) ??
    (stranded.length > MAX_GROWN_GROUPS || waiting.length > MAX_WAITING_KINDS
      ? 'too many kinds of pods are stranded or pending to work out their new nodes'
      : undefined);
  if (unanswerable) return void note(unanswerable);

  const samples = new PoolSamples(poolsOf(contents, lost), before, scratch);
  const growth = new Growth(state, samples, scratch);
  for (const each of waiting) yield void bindWaiting(growth, [each]);
  if (growth.added.length > 0) note('pods that were pending before take new nodes first');
  const unknownPools = new Set<string>();
  for (const each of stranded) {
    each.missing = growth.bind(each.request, each.missing);
    const offers = samples.offersFor([each.request]);
    if (each.missing === 0) offers.unknown.clear();
    for (const name of offers.unknown.keys()) unknownPools.add(name);
    note(...describeOffers(offers));
    yield;
  }
  if (growth.added.length > 0) note(CLOUD_MAY_REFUSE);
  if (growth.isCut) note(`it stopped at ${MAX_NEW_NODES} new nodes`);
  if (stranded.length > 0) note(...gapsInPools(contents).gaps);
  return {
    ...(yield* outcomeOf(displaced, growth.state, scratch)),
    pools: byPool(growth.added),
    unknownPools: unknownPools.size > 0 ? [...unknownPools] : undefined,
  };
}
