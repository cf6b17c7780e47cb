import { Injectable } from '@nestjs/common';
import type { z } from 'zod';
import type { usageQuery } from '#contracts/usage.js';
import { quoted } from '#domain/invalid-input.js';
import type { Steps } from '#domain/steps.js';
import { timeSlicedIn } from '#domain/summary/node-findings.js';
import { clusterUsage } from '#domain/usage/cluster-usage.js';
import { FleetUsage } from '#domain/usage/fleet-usage.js';
import { type Grouping, NO_KEY, OTHER_KEYS, UNKNOWN_KEY } from '#domain/usage/usage-key.js';
import { ClusterListService } from '../clusters/cluster-list.service.js';
import { Fitter } from '../fit/fitter.js';
import type { CachedCluster } from '../fleet/cached-cluster.js';
import type { FleetView } from '../scope/fleet-view.js';
import { listAnswer, type LongAnswer } from '../http/answers.js';
import { TimeSlice } from '../time-slice.js';

export type UsageQuery = z.output<typeof usageQuery>;

const NAMED_CLUSTERS = 5;
const WHOLE_NODES = "The nodes' figures count all their pods. Only the caller's namespaces count as pending.";

/** The names of the clusters that an answer has to say something about. */
type Gaps = Record<
  'unobserved' | 'stale' | 'withoutPriorities' | 'withoutQuotas' | 'withoutReserved' | 'timeSliced',
  string[]
>;

@Injectable()
export class UsageService {
  constructor(
    private readonly clusters: ClusterListService,
    private readonly fitter: Fitter,
  ) {}

  async sum(fleet: FleetView, { by, clusters: names, limit, ...filter }: UsageQuery): Promise<LongAnswer> {
    const named = names && new Set(names.map((name) => fleet.get(name).name));
    const { clusters, warnings } = await this.clusters.select(fleet, filter);
    const selected = clusters.filter(({ name }) => named?.has(name) ?? true);
    const slice = new TimeSlice();
    const { sums, gaps, observationTime } = await slice.run(this.add(fleet, selected, by));
    const items = await slice.run(sums.top(limit));
    return listAnswer({
      items,
      advice: () => 'Ask with a lower `limit` for a sum of the rest.',
      rest: () => ({
        clusterCount: selected.length,
        staleClusterCount: gaps.stale.length,
        unobservedClusterCount: gaps.unobserved.length,
        observationTime,
        warnings: [
          ...warnings,
          ...(fleet.namespaces ? [by.of === 'node-label' ? WHOLE_NODES : fleet.warnings[0]!] : []),
          ...warningsOn(gaps, sums, by),
        ],
      }),
    });
  }

  private *add(
    fleet: FleetView,
    clusters: CachedCluster[],
    by: Grouping,
  ): Steps<{ sums: FleetUsage; gaps: Gaps; observationTime?: string }> {
    const sums = new FleetUsage();
    const gaps: Gaps = {
      unobserved: [],
      stale: [],
      withoutPriorities: [],
      withoutQuotas: [],
      withoutReserved: [],
      timeSliced: [],
    };
    let observationTime: string | undefined;
    for (const cluster of clusters) {
      const reserved =
        by.of === 'node-label' ? yield* this.fitter.reservedByNode(cluster, Date.now()) : undefined;
      const contents = fleet.latest(cluster).contents(Date.now());
      const { state, errors } = contents;
      if (!state) {
        gaps.unobserved.push(cluster.name);
        continue;
      }
      const usage = yield* clusterUsage(contents, by, { namespaces: fleet.namespaces, reserved });
      yield* sums.add(usage, state.stale);
      if (state.stale) gaps.stale.push(cluster.name);
      if (usage.has(UNKNOWN_KEY)) gaps.withoutPriorities.push(cluster.name);
      if (by.of === 'namespace' && errors.resourceQuotas) gaps.withoutQuotas.push(cluster.name);
      if (by.of === 'node-label' && !reserved) gaps.withoutReserved.push(cluster.name);
      if (timeSlicedIn(state.value.nodes)) gaps.timeSliced.push(cluster.name);
      if (!observationTime || state.observationTime < observationTime)
        observationTime = state.observationTime;
      yield;
    }
    return { sums, gaps, observationTime };
  }
}

function warningsOn(
  { unobserved, stale, withoutPriorities, withoutQuotas, withoutReserved, timeSliced }: Gaps,
  sums: FleetUsage,
  by: Grouping,
): string[] {
  const about = (names: string[], what: string): string[] => {
    const more = names.length > NAMED_CLUSTERS ? ` and ${names.length - NAMED_CLUSTERS} more` : '';
    return names.length > 0 ? [`${what}: ${names.slice(0, NAMED_CLUSTERS).join(', ')}${more}.`] : [];
  };
  const isUnused = 'label' in by && sums.size === 1 && sums.has(NO_KEY);
  return [
    ...about(unobserved, 'These have no figures yet, and add nothing'),
    ...about(stale, 'The figures of these are stale'),
    ...about(
      withoutPriorities,
      `The agents of these do not report priorities, so their pods are under ${UNKNOWN_KEY}`,
    ),
    ...about(withoutQuotas, 'The quotas of these are not known, or are old'),
    ...about(
      withoutReserved,
      'What is reserved in these is left out, since too many reserved pods have lost their nodes',
    ),
    ...about(timeSliced, 'Some of the GPUs in these are time-sliced shares, and each is counted as one'),
    ...(isUnused ? [`No ${by.of === 'label' ? 'pod' : 'node'} has the label ${quoted(by.label)}.`] : []),
    ...(sums.has(OTHER_KEYS)
      ? [`There are more keys than are listed, and the rest are added up as ${OTHER_KEYS}.`]
      : []),
  ];
}
