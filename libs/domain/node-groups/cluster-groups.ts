import type { NodeSet } from '../cluster/node-set.js';
import type { NodeScope } from '../fit/filters/filter.js';
import type { Domains } from '../fit/gangs/domains.js';
import { InvalidInput } from '../invalid-input.js';
import type { HyperNode } from '../kubernetes/objects.js';
import { getOrCreate } from '../lookup.js';
import type { Steps } from '../steps.js';
import type { TierLevel } from '../workload/topology.js';
import { Hierarchy } from './hierarchy.js';
import { asVolcanoReadsIt } from './members.js';
import type { NodeGroupCache } from './node-group.js';
import { scopeOf } from './scope.js';
import { domainsUpTo, groupsUpTo } from './tier-domains.js';

/** What has been worked out for one version of the nodes. */
interface Found {
  nodes: NodeSet;
  version: number;
  scopes: Map<string, NodeScope>;
  /** For the level that was last asked about. */
  tier?: { level: string; domains: Domains | string };
}

/** The node groups that apply in one cluster: its own HyperNodes, and the hub's groups, which win where a name is in both. */
export class ClusterGroups {
  private built?: Hierarchy;
  private found?: Found;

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
    if (this.foundIn(nodes).scopes.has(name)) return;
    const group = this.hierarchy.groups.get(name);
    if (group) yield* this.hierarchy.prepare(group, nodes);
  }

  /** Undefined if there is no such group, and the error if it cannot be counted. */
  resolve(name: string, nodes: NodeSet): NodeScope | InvalidInput | undefined {
    const group = this.hierarchy.groups.get(name);
    if (!group) return undefined;
    try {
      return getOrCreate(this.foundIn(nodes).scopes, name, () => scopeOf(this.hierarchy, group, nodes));
    } catch (error) {
      if (error instanceof InvalidInput) return error;
      throw error;
    }
  }

  /** Does the slow part of `domainsUpTo` ahead of time, in short steps. */
  *prepareTier(level: TierLevel, nodes: NodeSet): Steps {
    if (this.foundIn(nodes).tier?.level === JSON.stringify(level)) return;
    for (const group of groupsUpTo(level, this.hierarchy)) {
      yield* group.prepare(nodes);
      yield;
    }
  }

  domainsUpTo(level: TierLevel, nodes: NodeSet): Domains | string {
    const [found, key] = [this.foundIn(nodes), JSON.stringify(level)];
    if (found.tier?.level !== key)
      found.tier = { level: key, domains: domainsUpTo(level, this.hierarchy, nodes) };
    return found.tier.domains;
  }

  private foundIn(nodes: NodeSet): Found {
    if (this.found?.nodes !== nodes || this.found.version !== nodes.version)
      this.found = { nodes, version: nodes.version, scopes: new Map() };
    return this.found;
  }
}
