import type { NodeMask, NodeSet } from '../../cluster/node-set.js';
import type { PodCensus } from '../../cluster/pod-census.js';
import { nextChoices } from '../counting/domain-limits.js';
import { bestNodes, leastAllocatedScores } from '../least-allocated.js';
import type { Cycle, Filter } from './filter.js';
import { avoiding, AVOIDS_ON, DEPENDS_ON, RUNNING, selectedBy, TERMINATING } from './pod-queries.js';

const AFFINITY = "didn't match pod affinity rules";
const AVOIDED = "didn't satisfy existing pods' anti-affinity rules";

/** The nodes that have any selected pod. One that is terminating still counts for affinity. */
export function nodesIn(census: PodCensus): number[] {
  return [...census.under(RUNNING).keys(), ...census.under(TERMINATING).keys()];
}

/** The nodes that share a value of the label with any of the nodes in `slots`. */
export function neighbours(nodes: NodeSet, topologyKey: string, slots: readonly number[]): NodeMask {
  const { values, codes } = nodes.label(topologyKey);
  const occupied = new Uint8Array(values.length + 1);
  for (const node of slots) occupied[codes[node]! + 1] = 1;
  occupied[0] = 0;
  const mask = new Uint8Array(nodes.slotCount);
  for (let node = 0; node < mask.length; node++) mask[node] = occupied[codes[node]! + 1]!;
  return mask;
}

/** Keeps the nodes near pods that match every term. */
export const podAffinity: Filter = (cycle) => {
  const { state, podSet, feasible } = cycle;
  if (podSet.affinity.length === 0) return;
  const wanted = nodesIn(state.pods.count(selectedBy(podSet.affinity)));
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
  const choices = nextChoices(feasible, limits);
  const [first] = bestNodes(choices, leastAllocatedScores(state, resources.requests), 1);
  if (first === undefined) return;
  for (const key of keys) feasible.closeOutside(neighbours(state.nodes, key, [first]), AFFINITY);
  cycle.firstReplicaChose ||= choices.some((node) => feasible.replicas[node] === 0);
}

/** Closes the nodes near pods that the replicas avoid, and adds a limit where they avoid each other. */
export const podAntiAffinity: Filter = ({ state, podSet, feasible, limits }) => {
  if (podSet.antiAffinity.length === 0) return;
  const limited = new Set<string>();
  for (const term of podSet.antiAffinity) {
    const { topologyKey, selector } = term;
    const reason = `didn't match pod anti-affinity rules on ${topologyKey}`;
    feasible.closeInside(
      neighbours(state.nodes, topologyKey, nodesIn(state.pods.count(selectedBy(term)))),
      reason,
    );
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
export const existingAntiAffinity: Filter = ({ state: { nodes, pods }, podSet, feasible, notEvaluated }) => {
  if (podSet.bypassesScheduler) return;
  const census = pods.count(avoiding(podSet));
  for (const heading of census.headings.sort()) {
    const theirs = [...census.under(heading).keys()].filter((node) => nodes.at(node));
    if (theirs.length === 0) continue;
    if (heading.startsWith(DEPENDS_ON)) notEvaluated.add(`a running pod's anti-affinity ${heading}`);
    else {
      const topologyKey = heading.slice(AVOIDS_ON.length);
      if (nodes.label(topologyKey).distinct > 0)
        feasible.closeInside(neighbours(nodes, topologyKey, theirs), AVOIDED);
    }
  }
};
