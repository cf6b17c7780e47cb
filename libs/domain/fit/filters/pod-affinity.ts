import { NO_NODE, type PodsOnNodes } from '../../cluster/existing-pods.js';
import type { NodeMask, NodeSet } from '../../cluster/node-set.js';
import { requirementsOf } from '../../kubernetes/label-selector.js';
import type { PodAffinityTerm } from '../../kubernetes/objects.js';
import { PER_POD_LABELS } from '../../kubernetes/trim.js';
import { getOrCreate } from '../../lookup.js';
import type { PodSet } from '../../workload/pod-set.js';
import { TermSelector, unknownLabels } from '../../workload/pod-terms.js';
import { ceilingOf } from '../counting/domain-limits.js';
import { bestNodes, leastAllocatedScores } from '../least-allocated.js';
import type { Cycle, Filter } from './filter.js';

const AFFINITY = "didn't match pod affinity rules";

/** The nodes that share a value of the label with a node that has any of the pods. */
function neighbours(
  nodes: NodeSet,
  topologyKey: string,
  pods: readonly Pick<PodsOnNodes, 'counts'>[],
): NodeMask {
  const { values, codes } = nodes.label(topologyKey);
  const occupied = new Uint8Array(values.length + 1);
  for (const { counts } of pods) {
    for (const node of counts.keys()) if (node !== NO_NODE) occupied[codes[node]! + 1] = 1;
  }
  occupied[0] = 0;
  const mask = new Uint8Array(nodes.slotCount);
  for (let node = 0; node < mask.length; node++) mask[node] = occupied[codes[node]! + 1]!;
  return mask;
}

/** Keeps the nodes near pods that match every term. */
export const podAffinity: Filter = (cycle) => {
  const { state, podSet, feasible } = cycle;
  const [first, ...others] = podSet.affinity;
  if (!first) return;
  const wanted = first.selector
    .selectFrom(state.pods)
    .filter(({ pod }) => others.every(({ selector }) => selector.selects(pod)));
  const masks = podSet.affinity.map(({ topologyKey }) => neighbours(state.nodes, topologyKey, wanted));
  const areAlone = !masks.some((mask) => mask.includes(1));
  if (areAlone && podSet.affinity.every(({ selector }) => selector.selects(podSet)))
    followFirstReplica(cycle);
  else for (const mask of masks) feasible.closeOutside(mask, AFFINITY);
};

/** Replicas that seek each other and find none running: the first goes to the best node, and the rest follow it. */
function followFirstReplica(cycle: Cycle): void {
  const { state, podSet, resources, feasible, limits } = cycle;
  const keys = podSet.affinity.map(({ topologyKey }) => topologyKey);
  feasible.closeOutside(state.nodes.matching(keys.map((key) => ({ key, operator: 'Exists' }))), AFFINITY);
  const choices = limits.reduce((open, limit) => {
    const ceiling = ceilingOf(limit);
    return open.filter((node) => (limit.counts[limit.codes[node]!] ?? 0) < ceiling);
  }, feasible.open());
  const [first] = bestNodes(choices, leastAllocatedScores(state, resources.requests), 1);
  if (first === undefined) return;
  const replica = { counts: new Map([[first, 1]]) };
  for (const key of keys) feasible.closeOutside(neighbours(state.nodes, key, [replica]), AFFINITY);
  cycle.firstReplicaChose = choices.some((node) => feasible.replicas[node] === 0);
}

/** Closes the nodes near pods that the replicas avoid, and adds a limit where they avoid each other. */
export const podAntiAffinity: Filter = ({ state, podSet, feasible, limits }) => {
  const limited = new Set<string>();
  for (const { topologyKey, selector } of podSet.antiAffinity) {
    const reason = `didn't match pod anti-affinity rules on ${topologyKey}`;
    feasible.closeInside(neighbours(state.nodes, topologyKey, selector.selectFrom(state.pods)), reason);
    if (limited.has(topologyKey) || !selector.selects(podSet)) continue;
    limited.add(topologyKey);
    const { values, codes, distinct } = state.nodes.label(topologyKey);
    limits.push({
      reason,
      codes,
      distinct,
      counts: new Float64Array(values.length),
      counted: [],
      maxSkew: 1,
    });
  }
};

/** Closes the nodes near running pods that avoid the replicas. */
export const existingAntiAffinity: Filter = ({ state, podSet, feasible, notEvaluated }) => {
  if (podSet.bypassesScheduler) return;
  const byKey = new Map<string, PodsOnNodes[]>();
  const unknown = new Set<string>();
  // Unlike pods of one workload share their terms, which are then tested once.
  const verdicts = new Map<PodAffinityTerm, { home: string; selects: boolean }>();
  for (const pods of state.pods.mayAvoid(podSet.labels)) {
    if (![...pods.counts.keys()].some((node) => state.nodes.at(node))) continue;
    const { antiAffinity, namespace: home } = pods.pod;
    for (const term of antiAffinity) {
      if (verdicts.get(term)?.home !== home) {
        const selects = new TermSelector(term, home, true).selects(podSet);
        verdicts.set(term, { home, selects });
        const labels = unknownLabels(term);
        if (labels.length > 0 && (selects || maySelect(term, home, podSet)))
          for (const label of labels) unknown.add(label);
      }
      if (verdicts.get(term)!.selects) getOrCreate(byKey, term.topologyKey, () => []).push(pods);
    }
  }
  for (const label of [...unknown].sort())
    notEvaluated.add(`a running pod's anti-affinity depends on ${label}`);
  for (const [topologyKey, pods] of byKey) {
    feasible.closeInside(
      neighbours(state.nodes, topologyKey, pods),
      "didn't satisfy existing pods' anti-affinity rules",
    );
  }
};

/** Whether the term selects the replicas once its requirements on per-pod labels are set aside. */
function maySelect(term: PodAffinityTerm, home: string, podSet: PodSet): boolean {
  const matchExpressions = requirementsOf(term.labelSelector ?? {}).filter(
    ({ key }) => !PER_POD_LABELS.has(key),
  );
  return new TermSelector({ ...term, labelSelector: { matchExpressions } }, home, true).selects(podSet);
}
