import type { ClusterState } from '../../cluster/cluster-state.js';
import type { PodsByNode } from '../../cluster/pods-by-node.js';
import { getOrCreate } from '../../lookup.js';
import type { Scratch } from '../feasible-nodes.js';
import type { PodSetRequest } from '../filters/filter.js';
import { NODE_FILTERS, runFilters } from '../filters/filters.js';
import { nodesIn } from '../filters/pod-affinity.js';
import { selectedBy } from '../filters/pod-queries.js';
import { bestNodes, leastAllocatedScores } from '../least-allocated.js';
import { type LiveRule, liveRules, Skew } from './live-rules.js';
import { withoutLowerPriority } from './lower-priority.js';
import { compareCosts, type Evictable, NodeTrial, type Preemption } from './node-trial.js';
import { evictableConflicts, isPerNode, seeksEvictable, spreadsAmongEvictable } from './pods-in-the-way.js';
import { listVictims, type Victims } from './victims.js';

/** Looks at a node or a pod, after which a run gives up. */
const MAX_STEPS = 2_000_000;
/** After so many it no longer compares every node for each preemption. */
const MAX_STEPS_OF_COMPARING = 500_000;
/** Among more nodes than this, kube-scheduler compares only a random sample. */
export const MAX_COMPARED_NODES = 100;

/**
 * Binds replicas one at a time, as kube-scheduler does: wherever one fits, and otherwise where the victims cost least.
 * It is for what has no closed form: evictions that bear on other nodes, and nominated pods in a spread.
 */
export class SchedulerRun {
  total = 0;
  /** False if the run gave up while more replicas might have fitted. */
  complete = true;
  /** False if any replica preempted on a node that was not compared with all the others. */
  comparedAll = true;
  /** Whether another order of binding may end at another total. */
  readonly orderDependent: boolean;
  private readonly trials: NodeTrial[];
  private readonly coarsest?: Skew;
  private readonly pods?: PodsByNode;
  private readonly evicted: Float64Array;
  private steps = 0;

  /** `state` has every pod in it. Those below `evictsBelow` may be evicted. */
  constructor(
    state: ClusterState,
    request: PodSetRequest,
    scratch: Scratch,
    evictsBelow = -Infinity,
    private readonly wanted = Number.MAX_SAFE_INTEGER,
  ) {
    const without = withoutLowerPriority(state, evictsBelow);
    const cycle = runFilters(without, request, scratch, state.nodes.order, NODE_FILTERS);
    const others = cycle.limits.map((limit) => new Skew(limit, true, () => false));
    const rules = [...liveRules({ ...cycle, state }), ...others];
    const limits = rules.filter((rule): rule is Skew => rule instanceof Skew && rule.countsReplicas);
    this.coarsest = limits.sort((a, b) => a.limit.distinct - b.limit.distinct)[0];
    this.pods = without === state ? undefined : state.priorities.byNode();
    this.evicted = new Float64Array(this.pods?.groups.length ?? 0);

    const { requests } = request.resources;
    const setting = {
      rules,
      each: Array.from(requests.values(), Number),
      evictableOn: evictableReader(this.pods, evictsBelow, [...requests.keys()], rules),
    };
    const free = Array.from(requests.keys(), (resource) => state.free(resource));
    this.trials = bestNodes(cycle.feasible.open(), leastAllocatedScores(state, requests)).map((node) => {
      const freeOnNode = free.map((amounts) => amounts[node]!);
      return new NodeTrial(node, cycle.feasible.replicas[node]!, freeOnNode, setting);
    });

    this.run();
    const canHinder = cycle.firstReplicaChose || others.length > 0 || mayHinder(state, request, evictsBelow);
    this.orderDependent = canHinder && this.total > 0;
  }

  victims(): Victims[] {
    return this.pods ? listVictims(this.pods, this.evicted) : [];
  }

  private run(): void {
    this.bindInTurn(false);
    if (!this.pods) return;
    const limit = this.trials.length > MAX_COMPARED_NODES ? 0 : MAX_STEPS_OF_COMPARING;
    while (this.steps < limit && this.total < this.wanted) {
      if (!this.preemptCheapest()) return;
      this.bindInTurn(false);
    }
    const before = this.total;
    this.bindInTurn(true);
    this.comparedAll = this.total === before || !this.hasRoomLeft();
  }

  /** A run that fills every node has the same victims in whatever order it goes. */
  private hasRoomLeft(): boolean {
    return this.trials.some(({ room }) => room > 0);
  }

  private preemptCheapest(): boolean {
    let best: [NodeTrial, Preemption] | undefined;
    for (const trial of this.trials) {
      const found = trial.preemption();
      this.steps += trial.work;
      if (found && (!best || compareCosts(found, best[1]) < 0)) best = [trial, found];
    }
    if (best) this.bind(...best);
    return best !== undefined;
  }

  /** Goes round the domains of the coarsest limit, and round the nodes of each, until none takes a replica. */
  private bindInTurn(mayPreempt: boolean): void {
    const { coarsest } = this;
    const queues = new Map<number, { trials: NodeTrial[]; next: number }>();
    for (const trial of this.trials) {
      if (mayPreempt ? trial.room === 0 : !trial.hasFreeRoom()) continue;
      const domain = coarsest?.limit.codes[trial.node] ?? -1;
      getOrCreate(queues, domain, () => ({ trials: [], next: 0 })).trials.push(trial);
    }
    this.steps += this.trials.length;
    // First without the domains that are at their ceiling, where only evicting a pod that counts could help.
    for (let isThorough = false; ;) {
      const before = this.total;
      for (const [domain, queue] of queues) {
        if (this.total >= this.wanted) return;
        if (++this.steps > MAX_STEPS) return void (this.complete = false);
        if (isThorough || (coarsest?.allows(domain, 0) ?? true)) this.bindNext(queue, mayPreempt);
      }
      if (this.total === before && (isThorough || !mayPreempt)) return;
      isThorough = this.total === before;
    }
  }

  private bindNext(queue: { trials: NodeTrial[]; next: number }, mayPreempt: boolean): void {
    const { trials } = queue;
    for (let tries = trials.length; tries > 0; tries--) {
      const at = queue.next % trials.length;
      const trial = trials[at]!;
      this.steps += mayPreempt ? trial.work : 1;
      if (mayPreempt ? trial.room === 0 : !trial.hasFreeRoom()) {
        trials.splice(at, 1);
        queue.next = at;
        continue;
      }
      queue.next = at + 1;
      if (trial.fits()) return this.bind(trial);
      const found = mayPreempt && trial.preemption();
      if (found) return this.bind(trial, found);
    }
  }

  private bind(trial: NodeTrial, preemption?: Preemption): void {
    if (preemption) trial.evict(preemption, this.pods!, this.evicted);
    trial.bind();
    this.total++;
  }
}

function evictableReader(
  pods: PodsByNode | undefined,
  priority: number,
  resources: readonly string[],
  rules: readonly LiveRule[],
): (node: number) => Evictable[] {
  if (!pods) return () => [];
  const columns = resources.map((resource) => pods.requestsOf(resource));
  const known = new Map<number, Pick<Evictable, 'requests' | 'rules'>>();
  return (node) => {
    const pairs = pods.on(node);
    const found: Evictable[] = [];
    for (let at = pods.firstBelow(pairs, priority); at < pairs.length; at += 2) {
      const id = pairs[at]!;
      const shared = getOrCreate(known, id, () => ({
        requests: columns.map((amounts) => amounts[id]!),
        rules: [...rules.keys()].filter((index) => rules[index]!.counts(pods.pods[id]!)),
      }));
      found.push({ id, priority: pods.priorities[id]!, count: pairs[at + 1]!, ...shared });
    }
    return found;
  };
}

/** Whether a replica on one node could keep another off a second node. If none can, every order ends at the same total. */
function mayHinder(state: ClusterState, { podSet }: PodSetRequest, evictsBelow: number): boolean {
  const { affinity, antiAffinity, spread } = podSet;
  const isWide = ({ topologyKey }: { topologyKey: string }): boolean => !isPerNode(state.nodes, topologyKey);
  if ([...antiAffinity, ...spread].some((rule) => rule.selector.selects(podSet) && isWide(rule))) {
    // With anti-affinity on one key alone, each domain takes a replica or not, whatever the others do.
    const keys = [...antiAffinity, ...evictableConflicts(state, evictsBelow, podSet)].flatMap(
      ({ topologyKey }) => (topologyKey !== undefined && isWide({ topologyKey }) ? [topologyKey] : []),
    );
    return spread.length + affinity.length > 0 || new Set(keys).size > 1;
  }
  if (spreadsAmongEvictable(state, evictsBelow, podSet)) return true;
  if (affinity.length === 0) return false;
  const seeksItself = affinity.every(({ selector }) => selector.selects(podSet));
  if (seeksEvictable(state, evictsBelow, podSet)) return seeksItself || affinity.some(isWide);
  return seeksItself && !hasCompany(state, podSet);
}

/** Whether a running pod decides where replicas that seek each other go. */
function hasCompany({ nodes, pods }: ClusterState, { affinity }: PodSetRequest['podSet']): boolean {
  const wanted = nodesIn(pods.count(selectedBy(affinity)));
  return affinity.some(({ topologyKey }) =>
    wanted.some((node) => nodes.label(topologyKey).codes[node]! >= 0),
  );
}
