import type { ClusterState } from '../cluster/cluster-state.js';
import type { NodeInfo } from '../cluster/node-info.js';
import { assumeOn, podInfoOf, sumOf } from '../fit/assume.js';
import type { Scratch } from '../fit/feasible-nodes.js';
import type { PodSetRequest } from '../fit/filters/filter.js';
import { avoiding, countPodsAhead } from '../fit/filters/pod-queries.js';
import type { Steps } from '../steps.js';
import { TermSelector } from '../workload/pod-terms.js';
import { dropInfeasible, stillToBind } from './chosen-nodes.js';
import { type Assumption, withDisplacedPodsMoved } from './displaced-pods.js';
import { RESERVATION_LABEL } from './reservation.js';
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
  /** Whether its replicas follow the least allocated of their nodes, which any pod can change. */
  dependsOnLoad: boolean;
  isOutdated?: boolean;
}

/**
 * One cluster's reserved pods, assumed on the nodes that were chosen when their room was granted. They sit in a fork
 * of the cluster's state, so a change to the cluster leaves them where they are, and only those that it bears on are
 * checked again. The result depends only on the state and the reservations, and not on what was asked before, so every
 * process comes to the same one.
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
  update(reserved: readonly ReservedPods[], admission: Admission, scratch: Scratch): void {
    const { assumptions } = this;
    this.markOutdated(admission);
    for (const each of reserved) if (!this.isCurrent(each)) this.assume(each, admission, scratch);
    if (assumptions.size > reserved.length) {
      const live = new Set(reserved);
      for (const each of assumptions.keys()) if (!live.has(each)) this.forget(each);
    }
  }

  /** Does most of what `update` has to do, in short steps. What changes during a pause is left for `update`. */
  *prepare(reserved: readonly ReservedPods[], admission: Admission, scratch: Scratch): Steps {
    this.markOutdated(admission);
    for (const each of reserved) {
      if (this.isCurrent(each)) continue;
      const forget = yield* countPodsAhead(this.state.pods, [each.podSet]);
      // During a pause, another request may have done it, or have come with a newer admission.
      if (!this.isCurrent(each) && areSame(admission.inputs, this.checked!.inputs))
        this.assume(each, admission, scratch);
      forget();
      yield;
    }
  }

  /** After an `update` that went through these reservations. */
  assumptionsOf(reserved: readonly ReservedPods[]): Assumption[] {
    return reserved.map((each) => this.assumptions.get(each)!);
  }

  /**
   * The state with the pods of what `assumptionsOf` just gave, but for the last few. Undefined if too many of them have lost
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

  private isCurrent(reserved: ReservedPods): boolean {
    const known = this.assumptions.get(reserved);
    return known !== undefined && !known.isOutdated;
  }

  private markOutdated(admission: Admission): void {
    const isAffected = this.changesSinceLastCheck(admission);
    for (const [each, known] of this.assumptions) known.isOutdated ||= isAffected(each, known);
  }

  /** Gives the test of whether anything has changed that bears on a reservation's nodes. */
  private changesSinceLastCheck({
    inputs,
  }: Admission): (reserved: ReservedPods, checked: Checked) => boolean {
    const { nodes, pods } = this.state;
    const before = this.checked;
    this.checked = { inputs, nodesVersion: nodes.version, journalEnd: pods.journal.end };
    const changes = before && pods.journal.since(before.journalEnd);
    if (!changes || !areSame(inputs, before.inputs)) return () => true;

    const changedPods = [...new Set(changes.map(({ pod }) => pod))];
    const haveNodesChanged = nodes.version !== before.nodesVersion;
    const havePortsChanged = changedPods.some(({ hostPorts }) => hostPorts.length > 0);
    const draining = new Set(changedPods.flatMap(({ labels }) => labels[RESERVATION_LABEL] ?? []));
    const avoiders = changedPods.flatMap(({ antiAffinity, namespace }) =>
      antiAffinity.map((term) => new TermSelector(term, namespace, true)),
    );
    const selectsChanged = ({ selector }: { selector: TermSelector }): boolean =>
      changedPods.some((pod) => selector.selects(pod));
    return ({ podSet, nodeGroup, nodes: chosen = [], own }, checked) =>
      (haveNodesChanged &&
        (checked.hasNeighbours ||
          nodeGroup !== undefined ||
          chosen.some(([name], index) => nodes.named(name) !== checked.nodes[index]))) ||
      (havePortsChanged && podSet.hostPorts.length > 0) ||
      avoiders.some((selector) => selector.selects(podSet)) ||
      (checked.dependsOnLoad && changedPods.length > 0) ||
      (own?.matcher.hasSelector
        ? selectsChanged(own.matcher)
        : draining.size > 0 && draining.has(podSet.labels[RESERVATION_LABEL]!)) ||
      podSet.affinity.some(selectsChanged) ||
      podSet.antiAffinity.some(selectsChanged) ||
      podSet.spread.some(selectsChanged);
  }

  private assume(reserved: ReservedPods, admission: Admission, scratch: Scratch): void {
    const { state } = this;
    if (this.assumptions.has(reserved)) this.forget(reserved);
    const request = admission.requestOf(reserved);
    const { affinity, antiAffinity, spread } = reserved.podSet;
    const counts = stillToBind(state, reserved);
    const { dependsOnLoad } = dropInfeasible(state, counts, request, scratch, reserved.awaitsNodes);
    const pod = podInfoOf(request);
    assumeOn(this.fork, pod, counts);
    this.assumptions.set(reserved, {
      request,
      pod,
      count: reserved.count,
      pending: reserved.pending,
      domain: reserved.domain,
      awaitsNodes: reserved.awaitsNodes,
      mayNotFit: reserved.mayNotFit,
      reservation: reserved.own?.matcher,
      counts,
      assumed: sumOf(counts),
      nodes: (reserved.nodes ?? []).map(([name]) => state.nodes.named(name)),
      hasNeighbours:
        affinity.length + antiAffinity.length + spread.length > 0 ||
        state.pods.count(avoiding(reserved.podSet)).headings.length > 0,
      dependsOnLoad,
    });
    this.edits++;
  }

  private forget(reserved: ReservedPods): void {
    const { pod, counts } = this.assumptions.get(reserved)!;
    for (const [node, count] of counts) this.fork.removePod(pod, node, count);
    this.assumptions.delete(reserved);
    this.edits++;
  }
}

function areSame(inputs: readonly unknown[], others: readonly unknown[]): boolean {
  return inputs.every((input, index) => input === others[index]);
}
