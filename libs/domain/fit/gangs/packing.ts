import type { ClusterState } from '../../cluster/cluster-state.js';
import type { PodInfo } from '../../cluster/pod-info.js';
import { getOrCreate } from '../../lookup.js';
import { type NodeCounts, podInfoOf } from '../assume.js';
import { type DomainLimit, foldLimits } from '../counting/domain-limits.js';
import { runFilters } from '../filters/filters.js';
import type { Gang, Member } from './members.js';

/** Node visits for one cluster. Ten attempts to place ten pod sets on 5,000 nodes take a sixth of them. */
const MAX_VISITS = 3_000_000;

/** What each node has free of a resource, and what one replica takes of it. Members share the arrays. */
export interface Need {
  resource: string;
  free: Float64Array;
  each: number;
}

/** A member's part of a packing. */
interface Tally {
  needs: Need[];
  /** By slot: `alone`, less the replicas placed. */
  left: Float64Array;
  limits: DomainLimit[];
}

/** A gang's pods on a cluster's nodes, while a search places them and takes them back. The state is not changed. */
export class Packing {
  private readonly free = new Map<string, Float64Array>();
  private readonly tallies: Tally[];
  /** Three numbers for each step: the member's index, the node, and how many replicas. */
  private readonly steps: number[] = [];
  private visits = 0;
  /** For the filters: the cluster with the first `forkedSteps` of the steps taken. */
  private fork?: { state: ClusterState; pods: PodInfo[] };
  private forkedSteps = 0;

  constructor(readonly gang: Gang) {
    this.tallies = gang.members.map(({ request, alone, limits }) => ({
      needs: Array.from(request.resources.requests, ([resource, each]) => ({
        resource,
        free: getOrCreate(this.free, resource, () => gang.state.free(resource).slice()),
        each: Number(each),
      })),
      left: alone.slice(),
      limits: limits.map((limit) => ({ ...limit, counts: limit.counts.slice() })),
    }));
  }

  /** A position to come back to. */
  get mark(): number {
    return this.steps.length;
  }

  get isSpent(): boolean {
    return this.visits > MAX_VISITS;
  }

  spend(visits: number): void {
    this.visits += visits;
  }

  needsOf({ index }: Member): readonly Need[] {
    return this.tallies[index]!.needs;
  }

  /** How many more of the member's replicas the node holds, leaving out its limits and what couples it to others. */
  room({ index }: Member, node: number): number {
    const { needs, left } = this.tallies[index]!;
    let room = left[node]!;
    for (let at = 0; at < needs.length && room > 0; at++) {
      const { free, each } = needs[at]!;
      if (free[node]! < room * each) room = Math.max(0, Math.floor(free[node]! / each));
    }
    return room;
  }

  /** The member's room on each of the nodes under all of its rules. Valid until the next call. */
  roomUnderRules(member: Member, slots: Int32Array): { replicas: Float64Array; limits: DomainLimit[] } {
    const { state, scratch } = this.gang;
    this.spend(2 * state.nodes.slotCount);
    if (member.isCoupled) {
      const { feasible, limits } = runFilters(this.asState(), member.request, scratch, slots);
      return { limits: foldLimits(feasible, limits), replicas: feasible.copyOfReplicas() };
    }
    const { replicas } = scratch.take(0, state.nodes.slotCount);
    for (const node of slots) replicas[node] = this.room(member, node);
    return { replicas, limits: this.tallies[member.index]!.limits };
  }

  put({ index }: Member, node: number, replicas: number): void {
    this.steps.push(index, node, replicas);
    this.charge(index, node, replicas);
  }

  /** Takes back what was put since the mark, and gives it for `redo`. */
  undo(mark: number): number[] {
    this.forkUpTo(Math.min(mark, this.forkedSteps));
    const undone = this.steps.splice(mark);
    if (mark === 0 && undone.length > this.gang.state.nodes.slotCount) this.empty();
    else
      for (let at = 0; at < undone.length; at += 3)
        this.charge(undone[at]!, undone[at + 1]!, -undone[at + 2]!);
    return undone;
  }

  redo(steps: readonly number[]): void {
    const { members } = this.gang;
    for (let at = 0; at < steps.length; at += 3)
      this.put(members[steps[at]!]!, steps[at + 1]!, steps[at + 2]!);
  }

  /** Where the member's replicas are: all of them, or the first so many that were placed. */
  countsOf({ index }: Member, most = Infinity): NodeCounts {
    const { steps } = this;
    const counts: NodeCounts = new Map();
    for (let [at, left] = [0, most]; at < steps.length && left > 0; at += 3) {
      if (steps[at] !== index) continue;
      const [node, replicas] = [steps[at + 1]!, Math.min(left, steps[at + 2]!)];
      counts.set(node, (counts.get(node) ?? 0) + replicas);
      left -= replicas;
    }
    return counts;
  }

  /** The cluster with the placed pods assumed. Valid until the packing changes. */
  asState(): ClusterState {
    const { state, members } = this.gang;
    this.fork ??= { state: state.fork(), pods: members.map(({ request }) => podInfoOf(request)) };
    this.forkUpTo(this.steps.length);
    return this.fork.state;
  }

  /** Quicker than taking back many steps. */
  private empty(): void {
    const { state, members } = this.gang;
    for (const [resource, amounts] of this.free) amounts.set(state.free(resource));
    for (const { index, alone, limits } of members) {
      const tally = this.tallies[index]!;
      tally.left.set(alone);
      tally.limits.forEach(({ counts }, at) => counts.set(limits[at]!.counts));
    }
  }

  private forkUpTo(end: number): void {
    const { steps, fork } = this;
    if (!fork) return;
    const sign = Math.sign(end - this.forkedSteps);
    const [from, to] = sign > 0 ? [this.forkedSteps, end] : [end, this.forkedSteps];
    for (let at = from; at < to; at += 3)
      fork.state.assume(fork.pods[steps[at]!]!, steps[at + 1]!, sign * steps[at + 2]!);
    // Assuming a pod costs about ten visits.
    this.spend((10 * (to - from)) / 3);
    this.forkedSteps = end;
  }

  private charge(index: number, node: number, replicas: number): void {
    const { needs, left, limits } = this.tallies[index]!;
    left[node]! -= replicas;
    for (let at = 0; at < needs.length; at++) needs[at]!.free[node]! -= replicas * needs[at]!.each;
    for (let at = 0; at < limits.length; at++) {
      const { codes, counts } = limits[at]!;
      if (codes[node]! >= 0) counts[codes[node]!]! += replicas;
    }
  }
}
