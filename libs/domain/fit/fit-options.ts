import type { ClusterState } from '../cluster/cluster-state.js';
import type { AssumedPods } from '../reservations/assumed-pods.js';
import type { ReservedPods } from '../reservations/reserved-pods.js';
import type { TierLevel } from '../workload/topology.js';
import type { Scratch } from './feasible-nodes.js';
import type { NodeScope } from './filters/filter.js';
import type { Domains } from './gangs/domains.js';

/** What an answer has only when asked. */
export const EXTRAS = ['preemption', 'scaleUp', 'assignment'] as const;
export type Extra = (typeof EXTRAS)[number];

export interface FitOptions {
  scope?: NodeScope;
  include?: readonly Extra[];
  /** To count in, in place of the cluster's own. The reserved pods must be in it, and nothing is preempted. */
  state?: ClusterState;
  /** In order of creation. */
  reserved?: readonly ReservedPods[];
  /** Finds the node groups that reservations name. */
  scopeOf?: (nodeGroup: string) => NodeScope | undefined;
  /** Finds the HyperNodes of a level, or the reason why they are not known. */
  tierDomains?: (level: TierLevel) => Domains | string;
  /** Another value whenever the node groups' definitions change. */
  groupsVersion?: unknown;
  // A caller that keeps these two from one fit to the next saves their work.
  assumed?: AssumedPods;
  scratch?: Scratch;
}
