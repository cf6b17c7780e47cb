import type { ClusterContents } from '../cluster/cluster-contents.js';
import type { Scratch } from '../fit/feasible-nodes.js';
import { whyNoFigures } from '../fit/prepare.js';
import type { Steps } from '../steps.js';
import { freeze } from './frozen-cluster.js';
import { type Lose, lossesIn } from './losses.js';
import { type Scenario, simulateLoss } from './scenario.js';

export const MAX_CLUSTER_SCENARIOS = 500;

const RESERVED = 'reservations: their room counts as free, as it does for kube-scheduler';

export interface ClusterSimulation {
  /** Absent if there is no answer. */
  scenarios?: Scenario[];
  reasons?: string[];
  observationTime?: string;
  stale?: boolean;
}

/** Every scenario starts from the cluster as it is in the first step. */
export function* simulateCluster(
  contents: ClusterContents,
  lose: Lose,
  options: { scaleUp: boolean; hasReservations?: boolean; scratch: Scratch },
): Steps<ClusterSimulation> {
  if (!contents.state) return { reasons: [whyNoFigures(contents)] };
  const { value: state, ...age } = contents.state;
  const losses = lossesIn(state.nodes, lose);
  if (losses.length === 0) return { scenarios: [], reasons: ['no node here matches'], ...age };
  if (!state.knows('podOwner', 'podConstraints', 'podPriority'))
    return {
      reasons: ["the cluster's agent does not report its pods' owners and placement constraints"],
      ...age,
    };

  const cluster = yield* freeze(contents);
  const scenarios: Scenario[] = [];
  for (const loss of losses) {
    const scenario = yield* simulateLoss(cluster, loss, options);
    if (typeof scenario === 'string') return { reasons: [scenario], ...age };
    if (options.hasReservations) scenario.notEvaluated.push(RESERVED);
    scenarios.push(scenario);
  }
  return { scenarios, ...age };
}
