import type { ClusterContents } from '../cluster/cluster-contents.js';
import { InvalidInput } from '../invalid-input.js';
import type { HyperNode } from '../kubernetes/objects.js';
import { getOrCreate } from '../lookup.js';
import { READY } from '../cluster/node-info.js';
import type { NodeSet } from '../cluster/node-set.js';
import { sortedBy } from '../ordering.js';
import { nodeFigures, type NodeFigures, type ReservedByNode } from '../summary/resource-figures.js';
import type { Steps } from '../steps.js';
import { ClusterGroups } from './cluster-groups.js';
import { isIgnoredByVolcano } from './members.js';
import type { NodeGroup, NodeGroupCache } from './node-group.js';

/** Stands for the nodes without the label. No label can have it as its value. */
const UNLABELLED = '<none>';

/** Whatever has not been observed, or cannot be counted, is absent. */
export interface GroupFigures {
  name: string;
  tier?: number;
  source?: 'hub' | 'cluster';
  nodeCount?: number;
  readyNodeCount?: number;
  resources?: Record<string, NodeFigures>;
  error?: string;
}

/** A group that is counted when its turn comes, so that a long listing can pause. */
export interface ListedGroup {
  name: string;
  source?: GroupFigures['source'];
  /** Does the slow part of `count` ahead of time, in short steps. */
  prepare?(): Steps;
  count(): GroupFigures;
}

/** A cluster as its groups are counted. */
export interface CountedCluster extends ClusterContents {
  reserved?: ReservedByNode;
}

export interface GroupListing {
  items: ListedGroup[];
  /** Counting the items adds to these. */
  warnings: string[];
}

/** The hub's groups and the cluster's own, counted in that cluster. */
export function listGroups(
  contents: CountedCluster,
  defined: readonly HyperNode[],
  cache?: NodeGroupCache,
): GroupListing {
  const { hierarchy } = new ClusterGroups(defined, contents.hyperNodes?.value.items, cache);
  const fromHub = new Set(defined.map(({ metadata }) => metadata.name));
  const warnings = (contents.hyperNodes?.value.items ?? [])
    .filter(({ metadata }) => fromHub.has(metadata.name))
    .map(
      ({ metadata }) => `the hub's node group ${metadata.name} hides the cluster's HyperNode of that name`,
    );

  for (const { metadata, spec } of contents.hyperNodes?.value.items ?? []) {
    if (!fromHub.has(metadata.name) && spec?.members?.some(isIgnoredByVolcano))
      warnings.push(`HyperNode ${metadata.name} has members that Volcano ignores, so they are not counted`);
  }

  const failure = contents.hyperNodes && contents.errors.hyperNodes;
  if (failure) warnings.push(`HyperNodes are not being collected: ${failure.reason}: ${failure.message}`);

  const sourceOf = (name: string): GroupFigures['source'] => (fromHub.has(name) ? 'hub' : 'cluster');
  function* prepare(group: NodeGroup): Steps {
    for (const nodes of new Set([contents.nodes?.value, contents.state?.value.nodes])) {
      if (nodes) yield* hierarchy.prepare(group, nodes);
    }
  }
  function count(group: NodeGroup): GroupFigures {
    const { name, tier } = group;
    const item = { name, tier, source: sourceOf(name) };
    try {
      const missing = hierarchy.missingFrom(group);
      if (missing.length > 0)
        warnings.push(`${name} names groups that do not exist: ${missing.slice(0, 10).join(', ')}`);
      return { ...item, ...figuresOf(contents, (nodes) => hierarchy.nodesOf(group, nodes)) };
    } catch (error) {
      if (!(error instanceof InvalidInput)) throw error;
      warnings.push(`${name} cannot be counted: ${error.message}`);
      return { ...item, error: error.message };
    }
  }
  const items = sortedBy(hierarchy.groups.values(), ({ name }) => name).map((group): ListedGroup => ({
    name: group.name,
    source: sourceOf(group.name),
    prepare: () => prepare(group),
    count: () => count(group),
  }));
  return { items, warnings };
}

/** One group for each value of a node label. */
export function listByLabel(contents: CountedCluster, key: string): GroupListing {
  const partitions = new Map<NodeSet, Map<string, number[]>>();
  const partition = (nodes: NodeSet): Map<string, number[]> =>
    getOrCreate(partitions, nodes, () => {
      const { values, codes } = nodes.label(key);
      const byValue = new Map<string, number[]>();
      for (const node of nodes.order)
        getOrCreate(byValue, values[codes[node]!] ?? UNLABELLED, () => []).push(node);
      return byValue;
    });
  // A node may have gone by the time that its group is counted.
  const membersOf = (value: string, nodes: NodeSet): number[] =>
    partition(nodes)
      .get(value)
      ?.filter((node) => nodes.at(node)) ?? [];
  const names = contents.nodes ? [...partition(contents.nodes.value).keys()].sort() : [];
  return {
    items: names.map((name) => ({
      name,
      count: () => ({ name, ...figuresOf(contents, (nodes) => membersOf(name, nodes)) }),
    })),
    warnings: names.length === 1 && names[0] === UNLABELLED ? [`no node has the label ${key}`] : [],
  };
}

function figuresOf(
  { nodes, state, reserved }: CountedCluster,
  membersIn: (nodes: NodeSet) => number[],
): Partial<GroupFigures> {
  if (!nodes) return {};
  const members = membersIn(nodes.value);
  const inState = state && (state.value.nodes === nodes.value ? members : membersIn(state.value.nodes));
  // A group whose nodes all came after the last good pod list has unknown resources, not none.
  const isKnown = inState && (inState.length > 0 || members.length === 0);
  return {
    nodeCount: members.length,
    readyNodeCount: members.filter((node) => nodes.value.flags[node]! & READY).length,
    ...(isKnown && { resources: nodeFigures(state.value, inState, reserved) }),
  };
}
