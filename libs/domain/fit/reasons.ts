import { compareText } from '../ordering.js';
import type { Cycle } from './filters/filter.js';
import { shortages } from './filters/node-resources.js';

export const MAX_REASONS = 20;

/** What keeps one more replica off the nodes: "12 nodes: insufficient cpu", the most common first. */
export function nodeReasons(cycle: Cycle): string[] {
  if (cycle.state.nodes.size === 0) return ['the cluster has no nodes'];
  const sorted = [...cycle.feasible.tally(), ...shortages(cycle)]
    .filter(([, nodes]) => nodes > 0)
    .sort((a, b) => b[1] - a[1] || compareText(a[0], b[0]));
  const others = sorted.splice(MAX_REASONS).reduce((sum, [, nodes]) => sum + nodes, 0);
  if (others > 0) sorted.push(['other reasons', others]);
  return sorted.map(([reason, nodes]) => `${plural(nodes, 'node')}: ${reason}`);
}

export function plural(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}
