import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { clusterListQuery, FleetTotals } from '#contracts/cluster-query.js';
import { sumFigures } from '#domain/summary/fleet-totals.js';
import { type ClusterFilter, compareBy, passesFilter } from '#domain/selection/cluster-filter.js';
import { unknownPropertyWarnings } from '#domain/selection/property-selector.js';
import { FleetCache } from '../fleet/fleet-cache.js';
import { CacheSync } from '../fleet/cache-sync.js';
import type { CachedCluster } from '../fleet/cached-cluster.js';
import { decodeContinue, encodeContinue, firstPage } from '../http/paging.js';
import { TaggedJson } from '../http/tagged-json.js';

export type ClusterListQuery = z.output<typeof clusterListQuery>;

const positionSchema = z.object({ name: z.string(), rank: z.coerce.bigint().optional(), revision: z.int() });

@Injectable()
export class ClusterListService {
  constructor(
    private readonly fleet: FleetCache,
    private readonly sync: CacheSync,
  ) {}

  async list(query: ClusterListQuery): Promise<TaggedJson> {
    const { sortBy = { descending: false } } = query;
    const compare = compareBy(sortBy);
    const after = decodeContinue(query.continue, positionSchema);
    // The first page may have come from another process, which was a moment ahead.
    if (after && after.revision > this.sync.revision) await this.sync.catchUp();
    const now = Date.now();
    const entries = this.select(query, now)
      .map((member) => ({
        member,
        name: member.name,
        rank: sortBy.property ? member.candidate(now).property(sortBy.property)?.rank : undefined,
      }))
      .filter((entry) => !after || compare(entry, after) > 0)
      .sort(compare);
    const { page, last } = firstPage(entries, query.limit);

    // Every page gives the first one's revision, so that a watch from it covers what changed while paging.
    const revision = after?.revision ?? this.fleet.revision;
    const rest = {
      revision: String(revision),
      continue: last && encodeContinue({ name: last.name, rank: last.rank?.toString(), revision }),
      warnings: this.warnings(query, now, sortBy.property),
    };
    return TaggedJson.ofList(
      page.map(({ member }) => member.json(now)),
      rest,
    );
  }

  totals(filter: ClusterFilter): FleetTotals {
    const now = Date.now();
    const all = this.select(filter, now);
    const candidates = all.map((member) => member.candidate(now));
    const times = candidates.flatMap(({ observedAt }) => observedAt ?? []);
    const staleIn = (aspect: 'nodes' | 'table'): CachedCluster[] =>
      all.filter((member) => member.isStale(aspect, now));
    const counts = (members: CachedCluster[]): number[] =>
      members.flatMap(({ record }) => record.summary?.nodeCounts?.all ?? []);
    const sum = (numbers: number[]): number => numbers.reduce((total, each) => total + each, 0);
    const resources = (members: CachedCluster[]): FleetTotals['resources'] =>
      sumFigures(members.map(({ record }) => record.summary?.resources ?? {}));
    return {
      revision: String(this.fleet.revision),
      clusterCount: all.length,
      readyClusterCount: candidates.filter(({ ready }) => ready === 'True').length,
      unobservedClusterCount: all.length - times.length,
      nodeCount: counts(all).length > 0 ? sum(counts(all)) : undefined,
      resources: resources(all),
      observationTime: times.length > 0 ? new Date(Math.min(...times)).toISOString() : undefined,
      stale: {
        clusterCount: candidates.filter(({ stale }) => stale).length,
        nodeCount: sum(counts(staleIn('nodes'))),
        resources: resources(staleIn('table')),
      },
      warnings: this.warnings(filter, now),
    };
  }

  private select(filter: ClusterFilter, now: number): CachedCluster[] {
    return this.fleet.list().filter((member) => passesFilter(filter, member.candidate(now), now));
  }

  private warnings(
    { propertySelector = [] }: ClusterFilter,
    now: number,
    sortedOn?: string,
  ): string[] | undefined {
    const names = propertySelector.map(({ name }) => name).concat(sortedOn ?? []);
    const warnings = unknownPropertyWarnings(names, this.fleet.candidates(now));
    return warnings.length > 0 ? warnings : undefined;
  }
}
