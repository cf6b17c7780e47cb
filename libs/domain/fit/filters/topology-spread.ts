import type { NodeMask, NodeSet } from '../../cluster/node-set.js';
import type { PodSet } from '../../workload/pod-set.js';
import { ceilingOf, type DomainLimit } from '../counting/domain-limits.js';
import type { Cycle, Filter } from './filter.js';
import { matchingTerms } from './node-affinity.js';
import { RUNNING, selectedBy } from './pod-queries.js';
import { toleratedNodes } from './taints.js';

export const spreadLabels: Filter = ({ state, podSet, feasible }) => {
  if (podSet.spread.length === 0) return;
  const reason = "didn't match pod topology spread constraints (missing required label)";
  feasible.closeOutside(withEveryKey(state.nodes, podSet), reason);
};

/** Adds a limit for each constraint that the replicas count towards, and applies the others at once. */
export const topologySpread: Filter = (cycle) => {
  const { podSet, feasible, limits } = cycle;
  for (const { constraint, limit } of spreadLimits(cycle)) {
    if (constraint.selector.selects(podSet)) {
      limits.push(limit);
      continue;
    }
    const { reason, codes, counts } = limit;
    const ceiling = ceilingOf(limit);
    const cause = feasible.cause(reason);
    for (const node of feasible.slots)
      if ((counts[codes[node]!] ?? 0) > ceiling) feasible.cap(node, 0, cause);
  }
};

type SpreadLimit = { constraint: PodSet['spread'][number]; limit: DomainLimit };

export function spreadLimits({ state, podSet, scope }: Cycle): SpreadLimit[] {
  const { spread, tolerations, nodeTerms } = podSet;
  if (spread.length === 0) return [];
  const { nodes } = state;
  const found: SpreadLimit[] = [];
  const labelled = withEveryKey(nodes, podSet);
  const selected = [scope?.mask, nodeTerms && matchingTerms(nodes, nodeTerms)].filter(
    (mask) => mask !== undefined,
  );

  for (const constraint of spread) {
    const { topologyKey, maxSkew, minDomains = 1, selector, ...policies } = constraint;
    // kube-scheduler counts no pod for an empty selector, so there is never a skew.
    if (!selector.requirements?.length) continue;

    const eligible = labelled.slice();
    for (const mask of [
      ...(policies.nodeAffinityPolicy === 'Ignore' ? [] : selected),
      ...(policies.nodeTaintsPolicy === 'Honor' ? [toleratedNodes(nodes, tolerations)] : []),
    ]) {
      for (let node = 0; node < eligible.length; node++) eligible[node]! &= mask[node]!;
    }

    const { values, codes, distinct } = nodes.label(topologyKey);
    const counts = new Float64Array(values.length);
    for (const [node, count] of state.pods.count(selectedBy(constraint)).under(RUNNING))
      if (eligible[node]) counts[codes[node]!]! += count;
    const domains = eligibleDomains(eligible, codes, values.length);
    const reason = `didn't match pod topology spread constraints on ${topologyKey}`;
    const limit = {
      reason,
      codes,
      distinct,
      counts,
      counted: domains.length < minDomains ? [] : domains,
      maxSkew,
    };
    found.push({ constraint, limit });
  }
  return found;
}

function withEveryKey(nodes: NodeSet, { spread }: PodSet): NodeMask {
  return nodes.matching(spread.map(({ topologyKey: key }) => ({ key, operator: 'Exists' })));
}

function eligibleDomains(eligible: NodeMask, codes: Int32Array, size: number): number[] {
  const seen = new Uint8Array(size);
  const domains: number[] = [];
  for (let node = 0; node < eligible.length; node++) {
    const domain = codes[node]!;
    if (!eligible[node] || seen[domain]) continue;
    seen[domain] = 1;
    domains.push(domain);
  }
  return domains;
}
