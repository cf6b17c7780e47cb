import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import type { clusterListQuery } from '#contracts/cluster-query.js';
import { quoted } from '#domain/invalid-input.js';
import { type ClusterFilter, compareBy, filterMatcher } from '#domain/selection/cluster-filter.js';
import { unknownPropertyWarnings } from '#domain/selection/property-selector.js';
import type { FleetView } from '../scope/fleet-view.js';
import { CacheSync } from '../fleet/cache-sync.js';
import type { CachedCluster } from '../fleet/cached-cluster.js';
import { JsonAnswer, listAnswer, type LongAnswer } from '../http/answers.js';
import { decodeContinue, encodeContinue } from '../http/paging.js';
import { TaggedJson } from '../http/tagged-json.js';
import { TimeSlice } from '../time-slice.js';
import { clusterEtag } from './cluster-etag.js';
import { totalsOf } from './totals.js';

export type ClusterListQuery = z.output<typeof clusterListQuery>;

const positionSchema = z.object({ name: z.string(), rank: z.coerce.bigint().optional(), revision: z.int() });

/** Reads of one cluster, of a selection, and of a selection's totals. */
@Injectable()
export class ClusterListService {
  private readonly answers = new WeakMap<TaggedJson, JsonAnswer>();

  constructor(private readonly sync: CacheSync) {}

  get(fleet: FleetView, name: string): JsonAnswer {
    const cluster = fleet.get(name);
    const document = cluster.json(Date.now());
    let answer = this.answers.get(document);
    if (!answer) {
      answer = new JsonAnswer(document.json, clusterEtag(cluster.record, document.etag));
      this.answers.set(document, answer);
    }
    return answer;
  }

  async list(fleet: FleetView, query: ClusterListQuery): Promise<LongAnswer> {
    const { sortBy = { descending: false } } = query;
    const compare = compareBy(sortBy);
    const after = decodeContinue(query.continue, positionSchema);
    // The first page may have come from another process, which was a moment ahead.
    if (after && after.revision > this.sync.revision) await this.sync.catchUp();
    // Every page gives the revision from before the first, so a watch from it covers what changed meanwhile.
    const revision = after?.revision ?? fleet.revision;

    const { clusters, warnings } = await this.select(fleet, query, sortBy.property);
    const now = Date.now();
    const entries = clusters
      .map((cluster) => ({
        cluster,
        name: cluster.name,
        rank: sortBy.property ? cluster.candidate(now).property(sortBy.property)?.rank : undefined,
      }))
      .filter((entry) => !after || compare(entry, after) > 0)
      .sort(compare);
    return listAnswer({
      items: entries,
      limit: query.limit,
      json: ({ cluster }) => fleet.latest(cluster).json(Date.now()).json,
      rest: (last) => ({
        revision: String(revision),
        continue: last && encodeContinue({ name: last.name, rank: last.rank?.toString(), revision }),
        warnings,
      }),
    });
  }

  async totals(fleet: FleetView, filter: ClusterFilter): Promise<TaggedJson> {
    const revision = String(fleet.revision);
    const selection = await this.select(fleet, filter);
    const { warnings: leftOut = [], ...totals } = await totalsOf(selection.clusters, Date.now());
    const warnings = [...selection.warnings, ...leftOut];
    return TaggedJson.of({ revision, ...totals, ...(warnings.length > 0 && { warnings }) });
  }

  async select(
    fleet: FleetView,
    filter: ClusterFilter,
    sortedOn?: string,
  ): Promise<{ clusters: CachedCluster[]; warnings: string[] }> {
    const [now, slice, matches] = [Date.now(), new TimeSlice(), filterMatcher(filter)];
    const clusters: CachedCluster[] = [];
    let unseen = (filter.propertySelector ?? []).map(({ name }) => name).concat(sortedOn ?? []);
    let unseenLabels = [...new Set(filter.labelSelector?.map(({ key }) => key))];
    for (const cluster of fleet.list()) {
      const candidate = cluster.candidate(now);
      if (matches(candidate, now)) clusters.push(cluster);
      if (unseen.length > 0) unseen = unseen.filter((name) => !candidate.property(name));
      if (unseenLabels.length > 0)
        unseenLabels = unseenLabels.filter((key) => !Object.hasOwn(candidate.labels, key));
      // The first use of a property works out all of a cluster's, which is too slow to leave to the sort.
      if (sortedOn) candidate.property(sortedOn);
      if (slice.isOver) await slice.next();
    }
    const labelWarnings = unseenLabels.map((key) => `No cluster has the label ${quoted(key)}.`);
    return { clusters, warnings: [...labelWarnings, ...unknownPropertyWarnings(unseen, [])] };
  }
}
