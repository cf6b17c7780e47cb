import { InvalidInput } from '../invalid-input.js';
import type { HyperNode } from '../kubernetes/objects.js';
import type { NodeSet } from '../cluster/node-set.js';
import { getOrCreate } from '../lookup.js';
import type { Steps } from '../steps.js';
import { type Members, patternsOf, readMembers } from './members.js';

/** Keeps one NodeGroup for as long as its definition lives, so that its patterns are run once. */
export class NodeGroupCache {
  private readonly known = new WeakMap<HyperNode, NodeGroup>();

  of(definition: HyperNode): NodeGroup {
    return getOrCreate(this.known, definition, () => new NodeGroup(definition));
  }
}

/** One HyperNode, without the groups inside it. */
export class NodeGroup {
  readonly name: string;
  readonly tier?: number;
  readonly tierName?: string;
  private read?: Members;
  /** Patterns are slow next to the rest of a query, and nodes seldom change. */
  private readonly found = new WeakMap<NodeSet, { version: number; named: number[]; all: number[] }>();

  constructor(private readonly definition: HyperNode) {
    this.name = definition.metadata.name;
    this.tier = definition.spec?.tier;
    this.tierName = definition.spec?.tierName;
  }

  /** Throws InvalidInput: a member cluster's own HyperNodes have passed no check of the hub's. */
  get members(): Members {
    try {
      const members = this.uncheckedMembers();
      for (const pattern of patternsOf(members)) pattern.check();
      return members;
    } catch (error) {
      if (!(error instanceof InvalidInput)) throw error;
      throw new InvalidInput(`node group ${this.name}: ${error.field}: ${error.message}`);
    }
  }

  /** Does the slow part of `members` and `nodesIn` ahead of time, in short steps. It leaves faults for them to report. */
  *prepare(nodes: NodeSet): Steps {
    try {
      const members = this.uncheckedMembers();
      for (const pattern of members.nodes.patterns) yield* pattern.scan(nodes.names);
      for (const pattern of members.groups.patterns) yield pattern.check();
      this.nodesIn(nodes);
    } catch (error) {
      if (!(error instanceof InvalidInput)) throw error;
    }
  }

  private uncheckedMembers(): Members {
    return (this.read ??= readMembers(this.definition.spec?.members ?? []));
  }

  /** The slots of its direct members: those chosen by name or pattern, and all. */
  nodesIn(nodes: NodeSet): { named: number[]; all: number[] } {
    let found = this.found.get(nodes);
    if (found?.version === nodes.version) return found;
    const { nodes: choice, selectors } = this.members;
    const named = new Set(choice.exact.flatMap((name) => nodes.find(name) ?? []));
    for (const pattern of choice.patterns) {
      for (const node of pattern.matchesIn(nodes.names)) if (nodes.at(node)) named.add(node);
    }
    const all = new Set(named);
    for (const selector of selectors)
      nodes.matching(selector).forEach((matches, node) => matches && all.add(node));
    this.found.set(nodes, (found = { version: nodes.version, named: [...named], all: [...all] }));
    return found;
  }
}
