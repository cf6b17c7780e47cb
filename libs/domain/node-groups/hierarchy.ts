import { InvalidInput } from '../invalid-input.js';
import type { HyperNode } from '../kubernetes/objects.js';
import { getOrCreate } from '../lookup.js';
import type { NodeSet } from '../cluster/node-set.js';
import type { Steps } from '../steps.js';
import type { NamePattern } from './name-pattern.js';
import { type NodeGroup, NodeGroupCache } from './node-group.js';

const MAX_DEPTH = 16;

interface Resolved {
  children: NodeGroup[];
  depth: number;
}

/** Node groups that can hold one another. Of two with one name, the later counts. */
export class Hierarchy {
  readonly groups: ReadonlyMap<string, NodeGroup>;
  private readonly resolved = new Map<NodeGroup, Resolved>();
  private names?: string[];

  constructor(definitions: readonly HyperNode[], cache = new NodeGroupCache()) {
    this.groups = new Map(definitions.map((each) => [each.metadata.name, cache.of(each)]));
  }

  /** The group and all inside it, each once. Throws InvalidInput for a cycle or a bad member. */
  flatten(group: NodeGroup): NodeGroup[] {
    const inside = new Set<NodeGroup>();
    const visit = (each: NodeGroup): void => {
      if (inside.has(each)) return;
      inside.add(each);
      this.resolve(each, []).children.forEach(visit);
    };
    visit(group);
    return [...inside];
  }

  /** The slots of the group's nodes through all nesting, each once. */
  nodesOf(group: NodeGroup, nodes: NodeSet): number[] {
    const inside = this.flatten(group);
    if (inside.length === 1) return group.nodesIn(nodes).all;
    const isMember = new Uint8Array(nodes.names.length);
    for (const each of inside) for (const node of each.nodesIn(nodes).all) isMember[node] = 1;
    return [...isMember.keys()].filter((node) => isMember[node]);
  }

  /** `NodeGroup.prepare` for the group and all inside it. */
  *prepare(group: NodeGroup, nodes: NodeSet): Steps {
    const inside = new Set([group]);
    for (const each of inside) {
      yield* each.prepare(nodes);
      try {
        for (const child of this.childrenOf(each)) inside.add(child);
      } catch (error) {
        if (!(error instanceof InvalidInput)) throw error;
      }
      yield;
    }
  }

  /** The groups that it names and that do not exist. */
  missingFrom(group: NodeGroup): string[] {
    return group.members.groups.exact.filter((name) => !this.groups.has(name));
  }

  private resolve(group: NodeGroup, path: readonly NodeGroup[]): Resolved {
    if (path.includes(group)) {
      const cycle = [...path.slice(path.indexOf(group)), group].map(({ name }) => name);
      throw new InvalidInput(`node groups form a cycle: ${cycle.join(' -> ')}`, 'members');
    }
    if (path.length + (this.resolved.get(group)?.depth ?? 1) > MAX_DEPTH) {
      throw new InvalidInput(`node groups nest more than ${MAX_DEPTH} deep in ${path[0]?.name}`, 'members');
    }
    return getOrCreate(this.resolved, group, () => {
      const children = this.childrenOf(group);
      const below = [...path, group];
      const deepest = children.reduce((most, child) => Math.max(most, this.resolve(child, below).depth), 0);
      return { children, depth: deepest + 1 };
    });
  }

  private childrenOf(group: NodeGroup): NodeGroup[] {
    const { exact, patterns } = group.members.groups;
    return [
      ...exact.flatMap((name) => this.groups.get(name) ?? []),
      ...patterns.flatMap((pattern) => this.matching(pattern)).filter((other) => other !== group),
    ];
  }

  private matching(pattern: NamePattern): NodeGroup[] {
    const names = (this.names ??= [...this.groups.keys()]);
    return pattern.matchesIn(names).map((position) => this.groups.get(names[position]!)!);
  }
}

/** Throws InvalidInput unless every one of the definitions can be counted. */
export function checkHierarchy(definitions: readonly HyperNode[]): void {
  const hierarchy = new Hierarchy(definitions);
  for (const group of hierarchy.groups.values()) hierarchy.flatten(group);
}
