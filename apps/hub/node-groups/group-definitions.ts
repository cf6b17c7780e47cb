import { Injectable } from '@nestjs/common';
import type { HyperNode } from '#domain/kubernetes/objects.js';
import { NodeGroupCache } from '#domain/node-groups/node-group.js';
import type { NodeGroupRecord } from '#store/repositories/registry.js';
import { FleetCache } from '../fleet/fleet-cache.js';

/** How long one request may spend on one cluster's patterns. What they have found is kept for the next. */
export const PATTERN_BUDGET_MS = 10_000;

export const hyperNodeOf = ({ name, spec }: NodeGroupRecord): HyperNode => ({ metadata: { name }, spec });

/** The hub's node groups, as fit takes them. */
@Injectable()
export class GroupDefinitions {
  readonly cache = new NodeGroupCache();
  private derived?: { from: FleetCache['nodeGroups']; all: HyperNode[] };

  constructor(private readonly fleet: FleetCache) {}

  /** Each stays the same object until it changes, so that its patterns are run once. */
  get all(): readonly HyperNode[] {
    const from = this.fleet.nodeGroups;
    if (this.derived?.from !== from) {
      const kept = new Map(this.derived?.all.map((each) => [each.spec, each]));
      const all = Array.from(from.values(), (record) => kept.get(record.spec) ?? hyperNodeOf(record));
      this.derived = { from, all };
    }
    return this.derived.all;
  }
}
