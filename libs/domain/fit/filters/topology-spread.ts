import type { NodeMask } from '../../cluster/node-set.js';
import { ceilingOf } from '../counting/domain-limits.js';
import type { Filter } from './filter.js';
import { matchingTerms } from './node-affinity.js';
import { RUNNING, selectedBy } from './pod-queries.js';
import { toleratedNodes } from './taints.js';

/** Adds a limit for each constraint that the replicas count towards, and applies the others at once. */
export const topologySpread: Filter = ({ state, podSet, scope, feasible, limits }) => {
  const { spread, tolerations, nodeTerms } = podSet;
  if (spread.length === 0) return;
  const { nodes } = state;
  const labelled = nodes.matching(spread.map(({ topologyKey: key }) => ({ key, operator: 'Exists' })));
  feasible.closeOutside(labelled, "didn't match pod topology spread constraints (missing required label)");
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
    if (selector.selects(podSet)) {
      limits.push(limit);
      continue;
    }
    const ceiling = ceilingOf(limit);
    const cause = feasible.cause(reason);
    for (const node of feasible.slots)
      if ((counts[codes[node]!] ?? 0) > ceiling) feasible.cap(node, 0, cause);
  }
};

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
