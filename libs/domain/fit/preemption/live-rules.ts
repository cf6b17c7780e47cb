// The rules between pods, as counts that follow each binding and each eviction.
import type { PodInfo } from '../../cluster/pod-info.js';
import type { DomainLimit } from '../counting/domain-limits.js';
import type { Cycle } from '../filters/filter.js';
import { sharesHostPort } from '../filters/host-ports.js';
import { nominatedInSpread } from '../filters/nominated-pods.js';
import { avoiding, AVOIDS_ON, RUNNING, selectedBy, TERMINATING } from '../filters/pod-queries.js';
import { spreadLimits } from '../filters/topology-spread.js';

export interface LiveRule {
  /** Whether the replicas count towards it themselves. */
  readonly countsReplicas: boolean;
  counts(pod: PodInfo): boolean;
  /** Whether the node takes one more replica, once `gone` of the pods that count have left it. */
  admits(node: number, gone: number): boolean;
  /** A negative count takes pods away. */
  add(node: number, count: number): void;
}

type Counted = Iterable<[node: number, count: number]>;

/** A spread constraint. With no domain counted it is a fixed ceiling, which also serves anti-affinity and host ports. */
export class Skew implements LiveRule {
  private readonly pods: Float64Array;
  /** How many of the counted domains have each number of pods. */
  private readonly levels = new Map<number, number>();
  private lowest = Infinity;

  constructor(
    readonly limit: Omit<DomainLimit, 'reason'>,
    readonly countsReplicas: boolean,
    readonly counts: (pod: PodInfo) => boolean,
    /** By slot. They count only while their own node is being tried. */
    private readonly nominated?: ReadonlyMap<number, number>,
  ) {
    this.pods = limit.counts.slice();
    for (const domain of limit.counted) this.enter(this.pods[domain]!, 1);
  }

  admits(node: number, gone: number): boolean {
    return this.allows(this.limit.codes[node]!, (this.nominated?.get(node) ?? 0) - gone);
  }

  /** Whether the domain takes one more replica, once it has `more` pods than now. */
  allows(domain: number, more: number): boolean {
    if (domain < 0) return true;
    const { levels } = this;
    const now = this.pods[domain]!;
    const needed = now + more + Number(this.countsReplicas) - this.limit.maxSkew;
    if (levels.size === 0) return needed <= 0;
    // No other domain may have fewer pods than that.
    for (let level = this.lowest; level < needed; level++)
      if ((levels.get(level) ?? 0) > Number(level === now)) return false;
    return true;
  }

  add(node: number, count: number): void {
    const domain = this.limit.codes[node]!;
    if (domain < 0) return;
    const after = (this.pods[domain]! += count);
    if (this.levels.size === 0) return;
    this.enter(after, 1);
    this.enter(after - count, -1);
    while (!this.levels.has(this.lowest)) this.lowest++;
  }

  private enter(level: number, domains: number): void {
    const after = (this.levels.get(level) ?? 0) + domains;
    if (after === 0) this.levels.delete(level);
    else this.levels.set(level, after);
    this.lowest = Math.min(this.lowest, level);
  }
}

/** All the affinity terms together, since a pod has to match every one. */
class Affinity implements LiveRule {
  private readonly terms: { codes: Int32Array; pods: Float64Array }[];
  /** Of the pods on nodes that have any of the topology keys. */
  private total = 0;
  readonly countsReplicas: boolean;
  readonly counts: (pod: Pick<PodInfo, 'namespace' | 'labels'>) => boolean;

  constructor({ state: { nodes, pods }, podSet }: Cycle) {
    this.counts = (pod) => podSet.affinity.every(({ selector }) => selector.selects(pod));
    this.countsReplicas = this.counts(podSet);
    this.terms = podSet.affinity.map(({ topologyKey }) => {
      const { codes, values } = nodes.label(topologyKey);
      return { codes, pods: new Float64Array(values.length) };
    });
    const census = pods.count(selectedBy(podSet.affinity));
    for (const heading of [RUNNING, TERMINATING])
      for (const [node, count] of census.under(heading)) this.add(node, count);
  }

  admits(node: number, gone: number): boolean {
    const isFirst = this.countsReplicas && this.total === gone;
    return this.terms.every(
      ({ codes, pods }) => codes[node]! >= 0 && (isFirst || pods[codes[node]!]! > gone),
    );
  }

  add(node: number, count: number): void {
    const labelled = this.terms.filter(({ codes }) => codes[node]! >= 0);
    for (const { codes, pods } of labelled) pods[codes[node]!]! += count;
    if (labelled.length > 0) this.total += count;
  }
}

/** Takes a cycle whose state has every pod in it. */
export function liveRules(cycle: Cycle): LiveRule[] {
  const { state, podSet, priority } = cycle;
  const { nodes, pods } = state;

  /** No domain may have both a replica and one of these pods. */
  const apart = (
    topologyKey: string | undefined,
    counted: Counted[],
    counts: LiveRule['counts'],
    countsReplicas = false,
  ): Skew => {
    const column = topologyKey === undefined ? undefined : nodes.label(topologyKey);
    const limit = {
      codes: column?.codes ?? Int32Array.from({ length: nodes.slotCount }, (_unused, slot) => slot),
      distinct: column?.distinct ?? nodes.size,
      counts: new Float64Array(column?.values.length ?? nodes.slotCount),
      counted: [],
      maxSkew: Number(countsReplicas),
    };
    const rule = new Skew(limit, countsReplicas, counts);
    for (const each of counted) for (const [node, count] of each) if (node >= 0) rule.add(node, count);
    return rule;
  };

  const rules: LiveRule[] = spreadLimits(cycle).map(({ constraint, limit }) => {
    const { selector } = constraint;
    const counts = (pod: PodInfo): boolean => !pod.terminating && selector.selects(pod);
    return new Skew(limit, selector.selects(podSet), counts, nominatedInSpread(state, priority, constraint));
  });
  for (const term of podSet.antiAffinity) {
    const { topologyKey, selector } = term;
    const census = pods.count(selectedBy(term));
    const counted = [census.under(RUNNING), census.under(TERMINATING)];
    rules.push(apart(topologyKey, counted, (pod) => selector.selects(pod), selector.selects(podSet)));
  }
  const theirs = avoiding(podSet);
  const census = pods.count(theirs);
  for (const heading of census.headings.filter((each) => each.startsWith(AVOIDS_ON))) {
    const counts = (pod: PodInfo): boolean => theirs.headingsOf(pod).includes(heading);
    rules.push(apart(heading.slice(AVOIDS_ON.length), [census.under(heading)], counts));
  }
  if (podSet.hostPorts.length > 0) {
    const counts = (pod: PodInfo): boolean => sharesHostPort(podSet, pod);
    const users = new Set(podSet.hostPorts.flatMap(({ hostPort }) => pods.usingHostPort(hostPort!)));
    const counted = [...users].filter(({ pod }) => counts(pod)).map((each) => each.counts);
    rules.push(apart(undefined, counted, counts));
  }
  if (podSet.affinity.length > 0) rules.push(new Affinity(cycle));
  return rules;
}
