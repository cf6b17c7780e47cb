import type { NodeSet } from '../cluster/node-set.js';
import type { NodeScope } from '../fit/filters/filter.js';
import { InvalidInput } from '../invalid-input.js';
import type { HyperNode } from '../kubernetes/objects.js';
import type { Steps } from '../steps.js';
import { Hierarchy } from './hierarchy.js';
import { asVolcanoReadsIt } from './members.js';
import type { NodeGroupCache } from './node-group.js';
import { scopeOf } from './scope.js';

/** The node groups that apply in one cluster: its own HyperNodes, and the hub's groups, which win where a name is in both. */
export class ClusterGroups {
  private built?: Hierarchy;
  private scopes?: { nodes: NodeSet; version: number; byName: Map<string, NodeScope> };

  constructor(
    readonly defined: readonly HyperNode[],
    readonly reported: readonly HyperNode[] | undefined,
    private readonly cache?: NodeGroupCache,
  ) {}

  get hierarchy(): Hierarchy {
    const { reported = [], defined, cache } = this;
    return (this.built ??= new Hierarchy([...reported.map(asVolcanoReadsIt), ...defined], cache));
  }

  /** Does the slow part of `resolve` ahead of time, in short steps. */
  *prepare(name: string, nodes: NodeSet): Steps {
    if (this.scopes?.nodes === nodes && this.scopes.version === nodes.version && this.scopes.byName.has(name))
      return;
    const group = this.hierarchy.groups.get(name);
    if (group) yield* this.hierarchy.prepare(group, nodes);
  }

  /** Undefined if there is no such group, and the error if it cannot be counted. */
  resolve(name: string, nodes: NodeSet): NodeScope | InvalidInput | undefined {
    const group = this.hierarchy.groups.get(name);
    if (!group) return undefined;
    if (this.scopes?.nodes !== nodes || this.scopes.version !== nodes.version) {
      this.scopes = { nodes, version: nodes.version, byName: new Map() };
    }
    try {
      const scope = this.scopes.byName.get(name) ?? scopeOf(this.hierarchy, group, nodes);
      this.scopes.byName.set(name, scope);
      return scope;
    } catch (error) {
      if (error instanceof InvalidInput) return error;
      throw error;
    }
  }
}
