import type { Cluster } from '#contracts/cluster.js';
import { redactedSummary } from '#domain/access/redaction.js';
import type { ClusterContents, Observed } from '#domain/cluster/cluster-contents.js';
import {
  customPropertiesIn,
  hasExtendedResourceToleration,
  settingsIn,
} from '#domain/cluster/cluster-settings.js';
import type { ClusterReplica } from '#domain/replica/cluster-replica.js';
import type { Candidate } from '#domain/selection/candidate.js';
import { apiKindsOf, propertyValues } from '#domain/selection/property-values.js';
import { notReported } from '#domain/snapshot/section-errors.js';
import { OPTIONAL_SECTIONS, type OptionalSectionName } from '#domain/snapshot/sections.js';
import { deviceFiguresOf } from '#domain/summary/device-figures.js';
import { fragmentationOf } from '#domain/summary/fragmentation.js';
import { closedNodes, overcommittedNodes, timeSlicedIn } from '#domain/summary/node-findings.js';
import { withReservedFigure } from '#domain/summary/resource-figures.js';
import { type Aspect, type ObservationTimes } from '#domain/summary/summary.js';
import type { ClusterRecord } from '#store/repositories/change-feed.js';
import { TaggedJson } from '../http/tagged-json.js';
import type { HubSettings } from '../settings.js';
import { candidateOf } from './candidate.js';
import { clusterDocument, type Findings } from './cluster-document.js';
import { ClusterFacts } from './cluster-facts.js';
import type { Reserved, ReservedAmounts } from './reserved-amounts.js';

export type CacheSettings = Pick<HubSettings, 'staleAfterMs' | 'grades'>;

/** One cluster at one revision, with the answers that this process has worked out from it. Only its times move. */
export class CachedCluster extends ClusterFacts {
  /** Whether this process has, at this revision, shown it as stale on its own account and then taken that back. */
  wasOverdue = false;
  // These outlive heartbeats.
  private twin?: CachedCluster;
  private findings?: Findings;
  private errors?: ClusterContents['errors'];
  private figures?: {
    reserved: Reserved;
    resources: Cluster['resources'];
    properties?: ReturnType<typeof propertyValues>;
  };
  /** These hold ages, so they last until the next heartbeat, until the cluster is overdue or a reservation ends. */
  private views?: {
    overdue: boolean;
    reserved: Reserved;
    contents?: ClusterContents;
    candidate?: Candidate;
    document?: Cluster;
    json?: TaggedJson;
  };

  /** The replica is handed on from one revision to the next, so only the latest revision may be read. */
  constructor(
    record: ClusterRecord,
    revision: number,
    readonly replica: ClusterReplica,
    private readonly settings: CacheSettings,
    private readonly reserved: Pick<ReservedAmounts, 'in'>,
    before?: CachedCluster,
    readonly isRedacted = false,
  ) {
    super(record, revision, settings.staleAfterMs, before?.times ?? {});
  }

  /** The same without the texts that may name a namespace. */
  get redacted(): CachedCluster {
    if (this.isRedacted) return this;
    if (!this.twin) {
      const { record, revision, replica, settings, reserved } = this;
      const summary = record.summary && redactedSummary(record.summary);
      this.twin = new CachedCluster(
        { ...record, summary },
        revision,
        replica,
        settings,
        reserved,
        this,
        true,
      );
      this.twin.wasOverdue = this.wasOverdue;
    }
    return this.twin;
  }

  observe(times: ObservationTimes): void {
    this.twin?.observe(times);
    if (times.heartbeat === this.times.heartbeat) return;
    this.wasOverdue ||= this.isOverdue(Date.now());
    this.views = undefined;
    this.times = times;
  }

  candidate(now: number): Candidate {
    return (this.viewsAt(now).candidate ??= candidateOf(this, now, {
      property: (name) =>
        (this.figuresAt(now).properties ??= propertyValues(
          this.record.summary && { ...this.record.summary, resources: this.resources(now) },
          customPropertiesIn(this.record.properties),
        )).get(name),
      apiKinds: this.servedKinds(),
    }));
  }

  /** Empty until there are figures. */
  resources(now: number): Cluster['resources'] {
    return this.figuresAt(now).resources;
  }

  contents(now: number): ClusterContents {
    return (this.viewsAt(now).contents ??= this.buildContents(now));
  }

  document(now: number): Cluster {
    return (this.viewsAt(now).document ??= clusterDocument(
      this,
      { resources: this.resources(now), ...this.ofNodes(), devices: this.devices(now) },
      now,
    ));
  }

  json(now: number): TaggedJson {
    return (this.viewsAt(now).json ??= TaggedJson.of(this.document(now)));
  }

  private devices(now: number): Cluster['devices'] {
    return this.replica.list('resourceSlices') && deviceFiguresOf(this.contents(now));
  }

  private ofNodes(): Findings {
    const { state } = this.replica;
    if (!state) return {};
    const resources = Object.keys(this.record.summary?.resources ?? {});
    return (this.findings ??= {
      fragmentation: fragmentationOf(state, resources, this.settings.grades),
      ...closedNodes(state.nodes, resources),
      overcommitted: overcommittedNodes(state, resources),
      timeSliced: timeSlicedIn(state.nodes),
    });
  }

  private figuresAt(now: number): NonNullable<CachedCluster['figures']> {
    const reserved = this.reserved.in(this.name, now);
    if (this.figures?.reserved !== reserved)
      this.figures = {
        reserved,
        resources: withReservedFigure(this.record.summary?.resources ?? {}, reserved.amounts),
      };
    return this.figures;
  }

  private servedKinds(): Candidate['apiKinds'] {
    const list = this.replica.list('apiEnablements');
    return list && apiKindsOf(list);
  }

  private viewsAt(now: number): NonNullable<CachedCluster['views']> {
    const overdue = this.isOverdue(now);
    const reserved = this.reserved.in(this.name, now);
    if (this.views?.overdue !== overdue || this.views.reserved !== reserved)
      this.views = { overdue, reserved };
    return this.views;
  }

  private buildContents(now: number): ClusterContents {
    const { replica, record } = this;
    const observed = <T>(aspect: Aspect, value: T | undefined): Observed<T> | undefined => {
      const age = value !== undefined && this.ageOf(aspect, now);
      return age ? { value, observationTime: age.observationTime, stale: age.stale } : undefined;
    };
    const contents: ClusterContents = {
      nodes: observed('nodes', replica.nodes),
      state: observed('table', replica.state),
      errors: (this.errors ??= this.sectionErrors()),
      warnings: record.summary?.warnings,
      declaredPools: record.nodePools ?? undefined,
      extendedResourceToleration: hasExtendedResourceToleration(
        settingsIn(record.properties),
        record.summary?.kubernetesVersion,
      ),
    };
    const lists: Partial<Record<OptionalSectionName, Observed<unknown>>> = contents;
    for (const name of OPTIONAL_SECTIONS) lists[name] = observed(name, replica.list(name));
    return contents;
  }

  private sectionErrors(): ClusterContents['errors'] {
    const { summary, logs } = this.record;
    if (!summary) return {};
    const errors = { ...summary.errors };
    for (const name of OPTIONAL_SECTIONS) if (!logs?.held[name]) errors[name] ??= notReported(name);
    // There are figures but no contents after an upgrade until a worker has run, and where the deltas are damaged.
    if (summary.resources && !this.replica.state) errors.pods = UNREAD;
    return errors;
  }
}

const UNREAD = {
  reason: 'NotLoaded',
  message: 'The hub has the figures, but not yet the nodes and pods behind them.',
};
