import type { ClusterState } from '../../cluster/cluster-state.js';
import type { NodeMask } from '../../cluster/node-set.js';
import type { NodeSelectorTerm } from '../../kubernetes/objects.js';
import type { Admitted } from '../admission/admitted.js';
import type { DomainLimit } from '../counting/domain-limits.js';
import type { FeasibleNodes } from '../feasible-nodes.js';

/** The nodes that a pod set is confined to, such as a node group's. It acts as part of the pods' node affinity. */
export interface NodeScope {
  name: string;
  mask: NodeMask;
  /** Terms that match the nodes of `mask`. Absent when that is every node. */
  terms?: NodeSelectorTerm[];
}

/** A pod set that is looking for nodes. */
export interface PodSetRequest extends Admitted {
  scope?: NodeScope;
  /** Leaves open where its new shared claims go. Each node then gets the most that it could hold if they went there. */
  leavesClaimsOpen?: boolean;
}

/** One pod set's way through the filters, like kube-scheduler's scheduling cycle but for all replicas at once. */
export interface Cycle extends PodSetRequest {
  readonly state: ClusterState;
  readonly feasible: FeasibleNodes;
  /** Rules that limit the replicas across nodes, and so cannot be written as a number for each node. */
  limits: DomainLimit[];
  /** Whether the first replica had a choice of topology domains for the rest to follow. */
  firstReplicaChose: boolean;
  readonly notEvaluated: Set<string>;
}

/** Narrows `feasible`, adds to `limits`, or names in `notEvaluated` what it could not settle. */
export type Filter = (cycle: Cycle) => void;
