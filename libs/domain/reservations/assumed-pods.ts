import type { ClusterState } from '../cluster/cluster-state.js';
import { assumeOn, type NodeCounts, podInfoOf, sumOf } from '../fit/assume.js';
import type { Scratch } from '../fit/feasible-nodes.js';
import type { PodSetRequest } from '../fit/filters/filter.js';
import { runFilters } from '../fit/filters/filters.js';
import { type Assumption, withDisplacedPodsMoved } from './displaced-pods.js';
import type { ReservedPods } from './reserved-pods.js';

/** What a cluster makes of a reservation's pods: its LimitRanges' defaults, and its nodes of their node group. */
export interface Admission {
  requestOf(reserved: ReservedPods): PodSetRequest;
  /** While these stay the same, so does every request. */
  inputs: readonly unknown[];
}

/**
 * One cluster's reserved pods, assumed on the nodes that were chosen when their room was granted. They sit in a fork
 * of the cluster's state, so a change to the cluster leaves them where they are. The result depends only on the
 * state and the reservations, and not on what was asked before, so every process comes to the same one.
 */
export class AssumedPods {
  private readonly fork: ClusterState;
  private readonly assumptions = new Map<ReservedPods, Assumption & { checkedAt: number }>();
  /** What the nodes of all assumptions were last checked against. */
  private checked: readonly unknown[] = [];
  private edits = 0;
  private latest?: { key: string; state: ClusterState | undefined };

  constructor(readonly state: ClusterState) {
    this.fork = state.fork();
  }

  /** Takes the reservations in order of creation. */
  update(reserved: readonly ReservedPods[], admission: Admission, scratch: Scratch): Assumption[] {
    const { state, assumptions } = this;
    const inputs = [state.nodes.version, state.pods.exclusionVersion, ...admission.inputs];
    if (inputs.some((input, index) => input !== this.checked[index])) {
      for (const assumption of assumptions.values()) assumption.checkedAt = -1;
      this.checked = inputs;
    }

    const { version } = state;
    const current = reserved.map((each) => {
      const known = assumptions.get(each);
      const dependsOnPods = each.podSet.affinity.length + each.podSet.antiAffinity.length > 0;
      if (known && (dependsOnPods ? known.checkedAt === version : known.checkedAt >= 0)) return known;
      if (known) this.forget(each);
      const request = admission.requestOf(each);
      const counts = this.stillFeasible(each, request, scratch);
      const { count } = each;
      const assumption = {
        request,
        pod: podInfoOf(request),
        count,
        counts,
        assumed: sumOf(counts),
        checkedAt: version,
      };
      assumeOn(this.fork, assumption.pod, counts);
      assumptions.set(each, assumption);
      this.edits++;
      return assumption;
    });
    if (assumptions.size > reserved.length) {
      const live = new Set(reserved);
      for (const each of assumptions.keys()) if (!live.has(each)) this.forget(each);
    }
    return current;
  }

  /**
   * The state with the pods of what `update` just gave, but for the last few. Undefined if too many of them have lost
   * their nodes to find them others in good time.
   */
  stateWith(assumptions: readonly Assumption[], except: number, scratch: Scratch): ClusterState | undefined {
    const kept = assumptions.slice(0, assumptions.length - except);
    if (kept.length === 0) return this.state;
    const key = `${this.state.version} ${this.edits} ${except}`;
    if (this.latest?.key !== key) {
      const state = this.fork.fork();
      for (const { pod, counts } of assumptions.slice(kept.length)) {
        for (const [node, count] of counts) state.removePod(pod, node, count);
      }
      this.latest = { key, state: withDisplacedPodsMoved(state, this.state, kept, scratch) };
    }
    return this.latest.state;
  }

  private forget(reserved: ReservedPods): void {
    const { pod, counts } = this.assumptions.get(reserved)!;
    for (const [node, count] of counts) this.fork.removePod(pod, node, count);
    this.assumptions.delete(reserved);
    this.edits++;
  }

  /** Its nodes that the rules still allow. Whether they still have the resources is for `stateWith` to see. */
  private stillFeasible(
    { nodes = [], count }: ReservedPods,
    request: PodSetRequest,
    scratch: Scratch,
  ): NodeCounts {
    const chosen: NodeCounts = new Map();
    let left = count;
    // As pods are bound and `count` falls, the least likely nodes are given up first.
    for (const [name, replicas] of nodes) {
      const slot = this.state.nodes.find(name);
      if (slot !== undefined && left > 0) chosen.set(slot, Math.min(left, replicas));
      left -= replicas;
    }
    if (chosen.size === 0) return chosen;

    // Spread is left out, since it was met together with other assumed pods, which are not in this state.
    const rulesAlone = {
      ...request,
      podSet: { ...request.podSet, spread: [] },
      resources: { ...request.resources, requests: new Map<string, bigint>() },
    };
    const { replicas } = runFilters(this.state, rulesAlone, scratch, [...chosen.keys()]).feasible;
    for (const slot of chosen.keys()) if (replicas[slot] === 0) chosen.delete(slot);
    return chosen;
  }
}
