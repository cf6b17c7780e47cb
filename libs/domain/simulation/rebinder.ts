// Binds displaced pods again, each to the least allocated node that takes it, as kube-scheduler does by default.
import type { ClusterState } from '../cluster/cluster-state.js';
import type { PodInfo } from '../cluster/pod-info.js';
import { chooseNodes, type NodeCounts, podInfoOf, sumOf } from '../fit/assume.js';
import type { Scratch } from '../fit/feasible-nodes.js';
import { runFilters } from '../fit/filters/filters.js';
import { avoiding } from '../fit/filters/pod-queries.js';
import { hasPodRules } from '../fit/pod-request.js';
import { allowedNodes } from '../fit/suitable-nodes.js';
import { getOrCreate } from '../lookup.js';
import type { Steps } from '../steps.js';
import type { Displaced } from './displaced.js';

/** In a large cluster, kube-scheduler too compares only some of the nodes that fit. */
const COMPARED_NODES = 100;
const PODS_IN_A_STEP = 100;
/** A pod can wait for one that comes after it: to be near it, or to even out a spread. */
const MAX_ROUNDS = 4;

/** Tries each group, and then again those with rules between pods, for as long as that binds more. */
export function* inRounds(all: readonly Displaced[], bind: (each: Displaced) => Steps): Steps {
  let waiting = all;
  for (let round = 0; round < MAX_ROUNDS && waiting.length > 0; round++) {
    let bound = 0;
    for (const each of waiting) {
      const before = each.missing;
      yield* bind(each);
      bound += before - each.missing;
      yield;
    }
    waiting = bound === 0 ? [] : waiting.filter(({ pod, missing }) => missing > 0 && hasPodRules(pod));
  }
}

export class Rebinder {
  /** A fork of `base`, with the pods that have been bound. */
  readonly state: ClusterState;
  /** What the filters had to assume. */
  readonly notEvaluated = new Set<string>();
  private readonly free = new Map<string, Float64Array>();
  private readonly allowed = new Map<string, Int32Array>();
  private readonly allowedByConstraints = new Map<object | undefined, Int32Array>();
  private cursor = 0;

  constructor(
    readonly base: ClusterState,
    private readonly scratch: Scratch,
  ) {
    this.state = base.fork();
  }

  /** Whether only its nodes and their free resources decide where it can go. Such pods need no run of the filters. */
  isPlain({ pod, claims }: Displaced): boolean {
    return (
      claims.length === 0 && !hasPodRules(pod) && this.state.pods.count(avoiding(pod)).headings.length === 0
    );
  }

  /** The same array for pods with the same selector and tolerations. */
  nodesAllowedFor(displaced: Displaced): Int32Array {
    const { constraints } = displaced.pod;
    return getOrCreate(this.allowedByConstraints, constraints, () => {
      const key = JSON.stringify([
        constraints?.nodeSelector,
        constraints?.affinity?.nodeAffinity,
        constraints?.tolerations,
      ]);
      return getOrCreate(this.allowed, key, () => allowedNodes(this.base, displaced.request, this.scratch));
    });
  }

  /** Lowers each one's `missing`. */
  bindAll(all: readonly Displaced[]): Steps {
    return inRounds(all, (each) => (this.isPlain(each) ? this.bindOneByOne(each) : this.bindByFilters(each)));
  }

  private *bindByFilters(displaced: Displaced): Steps {
    const { request, missing } = displaced;
    if (request.resources.refusals.length > 0) return;
    const cycle = runFilters(this.state, request, this.scratch);
    for (const note of cycle.notEvaluated) this.notEvaluated.add(note);
    const counts: NodeCounts = chooseNodes(cycle, missing);
    const pod = podInfoOf(request);
    for (const [node, count] of counts) this.assume(pod, node, count);
    displaced.missing -= sumOf(counts);
    yield;
  }

  private *bindOneByOne(displaced: Displaced): Steps {
    // A replacement is another pod than the one that was lost, and nothing preempts it.
    const pod: PodInfo = { ...displaced.pod, priority: undefined };
    const slots = this.nodesAllowedFor(displaced);
    const needs = Array.from(pod.requests, ([name, each]) => ({
      free: this.freeOf(name),
      each: Number(each),
    }));
    while (displaced.missing > 0) {
      const node = this.bestNode(slots, needs, pod);
      if (node === undefined) return;
      this.assume(pod, node, 1);
      if (--displaced.missing % PODS_IN_A_STEP === 1) yield;
    }
  }

  private bestNode(
    slots: Int32Array,
    needs: { free: Float64Array; each: number }[],
    pod: PodInfo,
  ): number | undefined {
    const [freeCpu, freeMemory] = [this.freeOf('cpu'), this.freeOf('memory')];
    const [cpu, memory] = ['cpu', 'memory'].map((name) => this.base.nodes.allocatable(name).amounts);
    const [eachCpu, eachMemory] = ['cpu', 'memory'].map((name) => Number(pod.requests.get(name) ?? 0n));
    let [best, bestScore, compared, at] = [-1, -Infinity, 0, this.cursor % slots.length];
    for (let seen = 0; seen < slots.length && compared < COMPARED_NODES; seen++) {
      const node = slots[at]!;
      if (++at === slots.length) at = 0;
      let fits = true;
      for (let index = 0; fits && index < needs.length; index++)
        fits = needs[index]!.free[node]! >= needs[index]!.each;
      if (!fits) continue;
      compared++;
      const score =
        (freeCpu[node]! - eachCpu!) / (cpu![node] || 1) +
        (freeMemory[node]! - eachMemory!) / (memory![node] || 1);
      if (score > bestScore) [best, bestScore] = [node, score];
    }
    this.cursor = at || 0;
    return best < 0 ? undefined : best;
  }

  private assume(pod: PodInfo, node: number, count: number): void {
    for (const [resource, each] of pod.requests) this.freeOf(resource)[node]! -= count * Number(each);
    this.state.assume(pod, node, count);
  }

  /** Kept apart from the state's, which it would work out anew after each pod. */
  private freeOf(resource: string): Float64Array {
    return getOrCreate(this.free, resource, () => this.base.free(resource).slice());
  }
}
