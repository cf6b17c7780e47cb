import type { Cluster } from '#contracts/cluster.js';
import type { ClusterContents, Observed } from '#domain/cluster/cluster-contents.js';
import { isSilence } from '#domain/summary/conditions.js';
import { type Fragmentation, fragmentationOf } from '#domain/summary/fragmentation.js';
import type { UsageColumns } from '#domain/cluster/node-columns.js';
import type { NodeSet } from '#domain/cluster/node-set.js';
import { NodeTable } from '#domain/cluster/node-table.js';
import { OPTIONAL_SECTIONS } from '#domain/snapshot/sections.js';
import type { Candidate } from '#domain/selection/candidate.js';
import type { Aspect, ObservationTimes } from '#domain/summary/summary.js';
import type { ClusterRecord } from '#store/repositories/change-feed.js';
import { TaggedJson } from '../http/tagged-json.js';
import type { HubSettings } from '../settings.js';
import { candidateOf } from './candidate.js';
import { clusterDocument } from './cluster-document.js';

/** How long workers get to record a silence before this process marks the figures stale on its own. */
const WORKER_GRACE_MS = 5000;

type Age = Omit<Observed<never>, 'value'>;

/** One cluster at one revision, as this process serves it. Only its observation times move. */
export class CachedCluster {
  readonly name: string;
  /** The summary's parts by digest: a NodeSet for nodes, the NodeTable for usage, and lists for the rest. */
  readonly parts = new Map<string, unknown>();
  /** Whether this process has, at this revision, shown it as stale on its own account and then taken that back. */
  wasOverdue = false;
  private readonly table?: NodeTable;
  private fragments?: Fragmentation;
  private views?: {
    overdue: boolean;
    contents?: ClusterContents;
    candidate?: Candidate;
    document?: Cluster;
    json?: TaggedJson;
  };

  constructor(
    readonly record: ClusterRecord,
    readonly revision: number,
    parts: (digest: string) => unknown,
    private readonly settings: HubSettings,
    private times: ObservationTimes = {},
  ) {
    this.name = record.name;
    for (const digest of Object.values(record.digests ?? {})) this.parts.set(digest, parts(digest));
    const { tableNodes, usage } = record.digests ?? {};
    if (tableNodes && usage) {
      const nodes = this.parts.get(tableNodes) as NodeSet;
      const held = this.parts.get(usage) as UsageColumns | NodeTable;
      this.table = new NodeTable(nodes, held);
      this.parts.set(usage, this.table);
    }
  }

  get observationTimes(): ObservationTimes {
    return this.times;
  }

  observe(times: ObservationTimes): void {
    if (times.heartbeat === this.times.heartbeat) return;
    this.wasOverdue ||= this.isOverdue(Date.now());
    this.views = undefined;
    this.times = times;
  }

  /** Undefined for what has never been observed. */
  ageOf(aspect: Aspect, now: number): Age | undefined {
    const time = this.times[aspect];
    if (time === undefined) return undefined;
    return { observationTime: new Date(time).toISOString(), stale: this.isStale(aspect, now) };
  }

  isStale(aspect: Aspect, now: number): boolean {
    return (
      this.times[aspect] !== undefined &&
      (this.isOverdue(now) || !!this.record.summary?.stale.includes(aspect))
    );
  }

  candidate(now: number): Candidate {
    return (this.viewsAt(now).candidate ??= candidateOf(this, now, this.settings.staleAfterMs));
  }

  contents(now: number): ClusterContents {
    return (this.viewsAt(now).contents ??= this.buildContents(now));
  }

  fragmentation(now: number): Cluster['fragmentation'] {
    const age = this.ageOf('table', now);
    if (!this.table || !age) return undefined;
    return { ...(this.fragments ??= fragmentationOf(this.table, this.settings.grades)), ...age };
  }

  document(now: number): Cluster {
    return (this.viewsAt(now).document ??= clusterDocument(this, now));
  }

  json(now: number): TaggedJson {
    return (this.viewsAt(now).json ??= TaggedJson.of(this.document(now)));
  }

  /** With the workers, Redis or Postgres down, nothing else would say that the figures have grown old. */
  isOverdue(now: number): boolean {
    if (this.record.summary?.conditions.some(isSilence)) return false;
    const staleAfterMs = this.record.staleAfterMs ?? this.settings.staleAfterMs;
    return now - (this.times.heartbeat ?? now) > staleAfterMs + WORKER_GRACE_MS;
  }

  private viewsAt(now: number): NonNullable<CachedCluster['views']> {
    const overdue = this.isOverdue(now);
    if (this.views?.overdue !== overdue) this.views = { overdue };
    return this.views;
  }

  private buildContents(now: number): ClusterContents {
    const observed = <T>(aspect: Aspect, value: T | undefined): Observed<T> | undefined => {
      const age = this.ageOf(aspect, now);
      return age && value !== undefined ? { value, ...age } : undefined;
    };
    const part = (name: keyof NonNullable<ClusterRecord['digests']>): unknown =>
      this.parts.get(this.record.digests?.[name] ?? '');
    return {
      nodes: observed('nodes', part('nodes') as NodeSet | undefined),
      table: observed('table', this.table),
      errors: this.record.summary?.errors ?? {},
      ...Object.fromEntries(OPTIONAL_SECTIONS.map((name) => [name, observed(name, part(name))])),
    };
  }
}
