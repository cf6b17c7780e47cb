import type { ClusterState } from '../cluster/cluster-state.js';
import type { NodeInfo } from '../cluster/node-info.js';
import { assumeOn, type NodeCounts, podInfoOf, sumOf } from '../fit/assume.js';
import type { Scratch } from '../fit/feasible-nodes.js';
import type { PodSetRequest } from '../fit/filters/filter.js';
import { runFilters } from '../fit/filters/filters.js';
import { TermSelector } from '../workload/pod-terms.js';
import { type Assumption, withDisplacedPodsMoved } from './displaced-pods.js';
import type { ReservedPods } from './reserved-pods.js';

/** What a cluster makes of a reservation's pods: its LimitRanges' defaults, and its nodes of their node group. */
export interface Admission {
  requestOf(reserved: ReservedPods): PodSetRequest;
  /** While these stay the same, so does every request. */
  inputs: readonly unknown[];
}

/** An assumption, with what its nodes were found feasible on. */
interface Checked extends Assumption {
  /** In step with the reservation's nodes. */
  nodes: (NodeInfo | undefined)[];
  /** Whether rules between pods bear on it. Then a change to any node can, through its topology labels. */
  hasNeighbours: boolean;
}

/**
 * One cluster's reserved pods, assumed on the nodes that were chosen when their room was granted. They sit in a fork
 * of the cluster's state, so a change to the cluster leaves them where they are, and only those that it
 * bears on are checked again. The result depends only on the
 * state and the reservations, and not on what was asked before, so every process comes to the same one.
 */
export class AssumedPods {
  private readonly fork: ClusterState;
  private readonly assumptions = new Map<ReservedPods, Checked>();
  /** What the assumptions were last checked against. */
  private checked?: { inputs: readonly unknown[]; nodesVersion: number; journalEnd: number };
  private edits = 0;
  private latest?: { key: string; state: ClusterState | undefined };

  constructor(readonly state: ClusterState) {
    this.fork = state.fork();
  }

  /** Takes the reservations in order of creation. */
  update(reserved: readonly ReservedPods[], admission: Admission, scratch: Scratch): Assumption[] {
    const { state, assumptions } = this;
    const isAffected = this.changesSinceLastCheck(admission);
    const current = reserved.map((each) => {
      const known = assumptions.get(each);
      if (known && !isAffected(each, known)) return known;
      if (known) this.forget(each);
      const request = admission.requestOf(each);
      const counts = this.stillFeasible(each, request, scratch);
      const { affinity, antiAffinity, labels } = each.podSet;
      const assumption: Checked = {
        request,
        pod: podInfoOf(request),
        count: each.count,
        counts,
        assumed: sumOf(counts),
        nodes: (each.nodes ?? []).map(([name]) => state.nodes.named(name)),
        hasNeighbours: affinity.length + antiAffinity.length > 0 || state.pods.mayAvoid(labels).length > 0,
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

  /** Gives the test of whether anything has changed that bears on a reservation's nodes. */
  private changesSinceLastCheck({
    inputs,
  }: Admission): (reserved: ReservedPods, checked: Checked) => boolean {
    const { nodes, pods } = this.state;
    const before = this.checked;
    this.checked = { inputs, nodesVersion: nodes.version, journalEnd: pods.journal.end };
    const changedPods = before && pods.journal.since(before.journalEnd);
    if (!changedPods || inputs.some((input, index) => input !== before.inputs[index])) return () => true;

    const haveNodesChanged = nodes.version !== before.nodesVersion;
    const havePortsChanged = changedPods.some(({ hostPorts }) => hostPorts.length > 0);
    const avoiders = changedPods.flatMap(({ antiAffinity, namespace }) =>
      antiAffinity.map((term) => new TermSelector(term, namespace, true)),
    );
    const selectsChanged = ({ selector }: { selector: TermSelector }): boolean =>
      changedPods.some((pod) => selector.selects(pod));
    return ({ podSet, nodeGroup, nodes: chosen = [] }, checked) =>
      (haveNodesChanged &&
        (checked.hasNeighbours ||
          nodeGroup !== undefined ||
          chosen.some(([name], index) => nodes.named(name) !== checked.nodes[index]))) ||
      (havePortsChanged && podSet.hostPorts.length > 0) ||
      avoiders.some((selector) => selector.selects(podSet)) ||
      // Replicas that seek each other follow the least allocated of their nodes, which any pod can change.
      (podSet.affinity.length > 0 && changedPods.length > 0) ||
      podSet.antiAffinity.some(selectsChanged);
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
