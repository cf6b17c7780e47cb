// One loss of nodes in one cluster. docs/simulations.md has the rules.
import { ClusterObjects } from '../fit/admission/cluster-objects.js';
import type { Scratch } from '../fit/feasible-nodes.js';
import { hasPodRules } from '../fit/pod-request.js';
import { totalOf } from '../fit/prepare.js';
import type { Requirement } from '../kubernetes/objects.js';
import type { WorkloadPods } from '../pending/workload-tally.js';
import type { Steps } from '../steps.js';
import { afterScaleUp, type ScaledOutcome } from './after-scale-up.js';
import { podsOfLostNodes } from './displaced.js';
import { doubtsAbout } from './doubts.js';
import type { FrozenCluster } from './frozen-cluster.js';
import { dependsOnOrder } from './order-of-binding.js';
import { type Outcome, outcomeOf } from './outcome.js';
import { Rebinder } from './rebinder.js';

/** Each group of pods with rules or volumes takes a run of the filters over every node. */
const MAX_NODE_VISITS = 25_000_000;
const MAX_NOTES = 50;
const NODES_IN_A_STEP = 200;

export interface Loss {
  /** The selector, as text. */
  lost: string;
  selector: Requirement[];
}

export interface Scenario extends Outcome {
  lost: string;
  nodes: number;
  displaced: number;
  withoutController: Omit<WorkloadPods, 'reasons'>[];
  withScaleUp?: ScaledOutcome;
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
  const scaled = scaleUp
    ? yield* afterScaleUp(cluster, selector, displaced, rebinder.state, scratch)
    : undefined;
  notes.push(...(scaled?.notes ?? []));
  return {
    lost,
    nodes: slots.length,
    displaced: totalOf(displaced),
    ...outcome,
    withoutController: withoutController.list().map(({ reasons, ...pods }) => pods),
    withScaleUp: scaled?.outcome,
    ...((orderDependent || scaled?.orderDependent) && { orderDependent: true }),
    notEvaluated: [...new Set([...objects.notEvaluated, ...notes, ...rebinder.notEvaluated])].slice(
      0,
      MAX_NOTES,
    ),
  };
}
