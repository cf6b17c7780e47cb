// The HyperNodes that Volcano's hard `networkTopology` may put a job in.
import type { NodeSet } from '../cluster/node-set.js';
import type { Domains } from '../fit/gangs/domains.js';
import { InvalidInput } from '../invalid-input.js';
import { compareText } from '../ordering.js';
import type { TierLevel } from '../workload/topology.js';
import type { Hierarchy } from './hierarchy.js';
import type { NodeGroup } from './node-group.js';
import { scopeOf } from './scope.js';

/** Undefined for a name that no group has. */
function tierAt(level: TierLevel, { groups }: Hierarchy): number | undefined {
  return 'tier' in level
    ? level.tier
    : [...groups.values()].find(({ tierName }) => tierName === level.tierName)?.tier;
}

/** The groups up to the level's tier, the highest first. */
export function groupsUpTo(level: TierLevel, hierarchy: Hierarchy): NodeGroup[] {
  const highest = tierAt(level, hierarchy) ?? -Infinity;
  return [...hierarchy.groups.values()]
    .filter(({ tier = Infinity }) => tier <= highest)
    .sort((a, b) => b.tier! - a.tier! || compareText(a.name, b.name));
}

/** Each node is in the first of these groups that has it. Gives the reason if the level cannot be found. */
export function domainsUpTo(level: TierLevel, hierarchy: Hierarchy, nodes: NodeSet): Domains | string {
  const tier = tierAt(level, hierarchy);
  if (tier === undefined && 'tierName' in level)
    return `no HyperNode is known to have the tierName ${level.tierName}`;
  const codes = new Int32Array(nodes.slotCount).fill(-1);
  const groups: NodeGroup[] = [];
  const covered = new Set<NodeGroup>();
  const faults: string[] = [];
  for (const group of groupsUpTo(level, hierarchy)) {
    if (covered.has(group)) continue;
    try {
      for (const inner of hierarchy.flatten(group)) {
        covered.add(inner);
        for (const node of inner.nodesIn(nodes).all) if (codes[node] === -1) codes[node] = groups.length;
      }
      groups.push(group);
    } catch (error) {
      if (!(error instanceof InvalidInput)) throw error;
      faults.push(error.message);
    }
  }
  return {
    key: `HyperNode of tier ${tier} or lower`,
    names: groups.map(({ name }) => name),
    codes,
    termsOf: (code) => scopeOf(hierarchy, groups[code]!, nodes).terms,
    notEvaluated: faults
      .slice(0, 1)
      .map((fault) => `HyperNodes that cannot be counted are left out: ${fault}`),
  };
}
