import { InvalidInput } from '../invalid-input.js';
import type { HyperNode } from '../kubernetes/objects.js';
import { getOrCreate } from '../lookup.js';
import type { NodeSet } from '../cluster/node-set.js';
import { NodeGroup } from './node-group.js';

const MAX_DEPTH = 16;

/** Node groups that can hold one another. Of two with one name, the later counts. */
export class Hierarchy {
  readonly groups: ReadonlyMap<string, NodeGroup>;
  private readonly resolved = new Map<NodeGroup, { inside: Set<NodeGroup>; depth: number }>();

  constructor(definitions: readonly HyperNode[]) {
    this.groups = new Map(definitions.map((each) => [each.metadata.name, NodeGroup.of(each)]));
  }

  /** The group and all inside it, each once. Throws InvalidInput for a cycle or a bad member. */
  flatten(group: NodeGroup): NodeGroup[] {
    return [...this.resolve(group, []).inside];
  }

  /** The positions of the group's nodes through all nesting, each once. */
  nodesOf(group: NodeGroup, nodes: NodeSet): number[] {
    return [...new Set(this.flatten(group).flatMap((each) => each.nodesIn(nodes).all))];
  }

  /** The groups that it names and that do not exist. */
  missingFrom(group: NodeGroup): string[] {
    return group.members.groups.exact.filter((name) => !this.groups.has(name));
  }

  private resolve(group: NodeGroup, path: readonly NodeGroup[]): { inside: Set<NodeGroup>; depth: number } {
    if (path.includes(group)) {
      const cycle = [...path.slice(path.indexOf(group)), group].map(({ name }) => name);
      throw new InvalidInput(`node groups form a cycle: ${cycle.join(' -> ')}`, 'members');
    }
    if (path.length + (this.resolved.get(group)?.depth ?? 1) > MAX_DEPTH) {
      throw new InvalidInput(`node groups nest more than ${MAX_DEPTH} deep in ${path[0]?.name}`, 'members');
    }
    return getOrCreate(this.resolved, group, () => {
      const inside = new Set([group]);
      let depth = 1;
      for (const child of this.childrenOf(group)) {
        const below = this.resolve(child, [...path, group]);
        for (const each of below.inside) inside.add(each);
        depth = Math.max(depth, below.depth + 1);
      }
      return { inside, depth };
    });
  }

  private childrenOf(group: NodeGroup): NodeGroup[] {
    const { exact, patterns } = group.members.groups;
    return [
      ...exact.flatMap((name) => this.groups.get(name) ?? []),
      ...patterns.flatMap((pattern) =>
        [...this.groups.values()].filter((other) => other !== group && pattern.test(other.name)),
      ),
    ];
  }
}

/** Throws InvalidInput unless every one of the definitions can be counted. */
export function checkHierarchy(definitions: readonly HyperNode[]): void {
  const hierarchy = new Hierarchy(definitions);
  for (const group of hierarchy.groups.values()) hierarchy.flatten(group);
}
