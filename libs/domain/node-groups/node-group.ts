import { InvalidInput } from '../invalid-input.js';
import type { HyperNode } from '../kubernetes/objects.js';
import type { NodeSet } from '../cluster/node-set.js';
import { positionIn } from '../cluster/sparse-amounts.js';
import { compileMembers, type Members } from './members.js';

const known = new WeakMap<HyperNode, NodeGroup>();

/** One HyperNode, without the groups inside it. */
export class NodeGroup {
  readonly name: string;
  readonly tier?: number;
  private compiled?: Members;
  /** Patterns are slow next to the rest of a query, and nodes seldom change. */
  private readonly found = new WeakMap<NodeSet, { named: number[]; all: number[] }>();

  private constructor(private readonly definition: HyperNode) {
    this.name = definition.metadata.name;
    this.tier = definition.spec?.tier;
  }

  /** The same object for as long as the definition lives, so that its work is done once. */
  static of(definition: HyperNode): NodeGroup {
    const group = known.get(definition) ?? new NodeGroup(definition);
    known.set(definition, group);
    return group;
  }

  /** Throws InvalidInput: a member cluster's own HyperNodes have passed no check of the hub's. */
  get members(): Members {
    try {
      return (this.compiled ??= compileMembers(this.definition.spec?.members ?? []));
    } catch (error) {
      if (!(error instanceof InvalidInput)) throw error;
      throw new InvalidInput(`node group ${this.name}: ${error.field}: ${error.message}`);
    }
  }

  /** The positions of its direct members: those chosen by name or pattern, and all. */
  nodesIn(nodes: NodeSet): { named: number[]; all: number[] } {
    let found = this.found.get(nodes);
    if (found) return found;
    const { nodes: choice, selectors } = this.members;
    const named = new Set(
      choice.exact.map((name) => positionIn(nodes.names, name)).filter((node) => node >= 0),
    );
    for (const pattern of choice.patterns) {
      nodes.names.forEach((name, node) => pattern.test(name) && named.add(node));
    }
    const all = new Set(named);
    for (const selector of selectors)
      nodes.matching(selector).forEach((matches, node) => matches && all.add(node));
    this.found.set(nodes, (found = { named: [...named], all: [...all] }));
    return found;
  }
}
