import type { Section, Snapshot } from '#contracts/snapshot.js';
import type { Node } from '#domain/kubernetes/objects.js';
import { CAPABILITIES } from '#domain/snapshot/capabilities.js';
import { type IdenticalPods, UNBOUND } from '#domain/snapshot/identical-pods.js';
import { OPTIONAL_SECTIONS } from '#domain/snapshot/sections.js';
import type { Inventory } from './inventory.js';

const LISTED_BY = { nodes: 'kubectl get nodes -o json', pods: 'kubectl get pods -A -o json' };

/** The snapshot that the input supports, and what its user should know about it. */
export function snapshotOf(inventory: Inventory): { snapshot: Snapshot; warnings: string[] } {
  const { counts, repeats } = inventory;
  if (!counts.has('nodes') && !counts.has('pods')) {
    throw new Error(
      'the input holds no nodes and no pods, so nothing was sent. Save them with "kubectl get nodes,pods -A -o json"; ' +
        'if the cluster really has none, pass --allow-empty nodes,pods',
    );
  }
  const warnings: string[] = [];
  const required = <Item>(name: 'nodes' | 'pods', items: Item[]): Section<Item> => {
    if (counts.has(name)) return { items };
    warnings.push(
      `the input holds no ${name}, so they are reported as failed and the resource figures are not updated. ` +
        `Add the output of "${LISTED_BY[name]}"; if the cluster really has none, pass --allow-empty ${name}`,
    );
    return { error: { reason: 'NotGiven', message: `the pushed files held no ${name}` } };
  };

  const nodes = inventory.items('nodes');
  const groups = inventory.items('pods');
  const cuts = inventory.cuts.list();
  const snapshot: Snapshot = {
    capabilities: [...CAPABILITIES],
    warnings: cuts,
    nodes: required('nodes', nodes),
    pods: required('pods', groups),
    ...Object.fromEntries(
      OPTIONAL_SECTIONS.filter((name) => counts.has(name)).map((name) => [
        name,
        { items: inventory.items(name) },
      ]),
    ),
  };
  if (repeats > 0) warnings.push(`${repeats} repeated object(s) were counted once, from the first copy`);
  return { snapshot, warnings: [...warnings, ...cuts, ...likelyMistakes(nodes, groups)] };
}

/** Input that may be right, but more often is a slip that makes the cluster look too free. */
function likelyMistakes(nodes: Node[], groups: IdenticalPods[]): string[] {
  const mistakes: string[] = [];
  const [namespace, ...others] = new Set(groups.map(({ metadata }) => metadata?.namespace));
  if (namespace && others.length === 0) {
    mistakes.push(
      `every pod is in namespace ${namespace}: without kubectl's -A, the cluster looks freer than it is`,
    );
  }
  const known = new Set([UNBOUND, ...nodes.map(({ metadata }) => metadata.name)]);
  const strays = groups.flatMap(({ counts }) => counts.filter(([nodeName]) => !known.has(nodeName)));
  if (nodes.length > 0 && strays.length > 0) {
    const total = strays.reduce((sum, [, count]) => sum + count, 0);
    mistakes.push(
      `${total} pod(s) count against nothing, since their node (such as ${strays[0]![0]}) is not in the input`,
    );
  }
  return mistakes;
}
