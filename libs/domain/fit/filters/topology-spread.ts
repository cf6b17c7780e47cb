import { matchesLabels, requirementsOf } from '../../kubernetes/label-selector.js';
import type { NodeMask } from '../../cluster/node-set.js';
import { ceilingOf, type DomainLimit } from '../counting/domain-limits.js';
import type { Occupancy } from '../occupancy.js';
import type { Room } from '../room.js';
import { toleratedNodes } from './taints.js';
import type { Workload } from '../../workload/workload.js';

/**
 * Applies the constraints that the replicas do not count towards, and returns the limits of the others.
 * `selected` are the masks of the node affinity, which `nodeAffinityPolicy` can honour.
 */
export function filterTopologySpread(
  room: Room,
  occupancy: Occupancy,
  { spread, namespace, labels, tolerations }: Workload,
  selected: readonly NodeMask[],
): DomainLimit[] {
  if (spread.length === 0) return [];
  const { nodes } = occupancy;
  const labelled = nodes.matching(spread.map(({ topologyKey: key }) => ({ key, operator: 'Exists' })));
  room.keepOnly(labelled, "didn't match pod topology spread constraints (missing required label)");

  return spread.flatMap((constraint) => {
    const { topologyKey, maxSkew, minDomains = 1, labelSelector = {} } = constraint;
    const requirements = requirementsOf(labelSelector);
    // kube-scheduler counts no pod for an empty selector, so there is never a skew.
    if (requirements.length === 0) return [];

    const eligible = labelled.slice();
    for (const mask of [
      ...(constraint.nodeAffinityPolicy === 'Ignore' ? [] : selected),
      ...(constraint.nodeTaintsPolicy === 'Honor' ? [toleratedNodes(nodes, tolerations)] : []),
    ]) {
      for (let node = 0; node < eligible.length; node++) eligible[node]! &= mask[node]!;
    }

    const { values, codes } = nodes.label(topologyKey);
    const counts = new Float64Array(values.length);
    for (const pod of occupancy.residents()) {
      if (pod.terminating || pod.namespace !== namespace || !matchesLabels(requirements, pod.labels))
        continue;
      pod.nodes.forEach((node, index) => {
        if (eligible[node]) counts[codes[node]!]! += pod.counts[index]!;
      });
    }
    const domains = eligibleDomains(eligible, codes, values.length);
    const reason = `didn't match pod topology spread constraints on ${topologyKey}`;
    const limit = { reason, codes, counts, counted: domains.length < minDomains ? [] : domains, maxSkew };
    if (matchesLabels(requirements, labels)) return [limit];

    const ceiling = ceilingOf(limit);
    room.closeWhere((node) => (counts[codes[node]!] ?? 0) > ceiling, reason);
    return [];
  });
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
