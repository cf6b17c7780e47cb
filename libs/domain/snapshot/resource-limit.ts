import { quoted } from '../invalid-input.js';
import type { Node, ResourceList } from '../kubernetes/objects.js';
import { isWellKnown } from '../kubernetes/trim-fields.js';
import { compareText } from '../ordering.js';

/** The hub keeps a column over all nodes for each resource name, so their number must be bounded. */
export const MAX_RESOURCE_NAMES = 1024;

/**
 * Takes the rarest resources out of trimmed nodes, in place, until the rest are within the limit. Gives a warning if
 * it took any.
 */
export function limitResourceNames(nodes: Node[]): string | undefined {
  const uses = new Map<string, number>();
  for (const node of nodes) {
    for (const list of resourceLists(node))
      for (const name in list) uses.set(name, (uses.get(name) ?? 0) + 1);
  }
  if (uses.size <= MAX_RESOURCE_NAMES) return undefined;

  const ranked = Array.from(uses, ([name, count]) => ({
    name,
    rank: count + (isWellKnown(name) ? 2 * nodes.length : 0),
  }));
  ranked.sort((a, b) => b.rank - a.rank || compareText(a.name, b.name));
  const kept = new Set(ranked.slice(0, MAX_RESOURCE_NAMES).map(({ name }) => name));
  const lost = ranked[MAX_RESOURCE_NAMES]!.name;
  const example = nodes.find((node) => resourceLists(node).some((list) => Object.hasOwn(list, lost)))!;

  const within = (list: ResourceList | undefined): ResourceList | undefined =>
    list && Object.fromEntries(Object.entries(list).filter(([name]) => kept.has(name)));
  for (const { status } of nodes) {
    if (status)
      Object.assign(status, { capacity: within(status.capacity), allocatable: within(status.allocatable) });
  }
  return (
    `the nodes list ${uses.size} different resources, and only the ${MAX_RESOURCE_NAMES} commonest are counted: ` +
    `${quoted(lost)} of Node ${example.metadata.name} is one that is not`
  );
}

function resourceLists({ status }: Node): ResourceList[] {
  return [status?.capacity ?? {}, status?.allocatable ?? {}];
}
