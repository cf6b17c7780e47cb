import type { Scope } from '#domain/access/scope.js';
import { parseLabelSelector } from '#domain/kubernetes/label-selector.js';
import type { Labels, Requirement } from '#domain/kubernetes/objects.js';
import { templatesOf } from '#domain/reservations/reserved-workload.js';
import { filterMatcher, labelsMatcher } from '#domain/selection/cluster-filter.js';
import type { ReservationRecord } from '#store/repositories/reservations.js';
import type { CachedCluster } from '../fleet/cached-cluster.js';
import type { FleetCache } from '../fleet/fleet-cache.js';
import type { ClusterRevision } from '../fleet/revision-log.js';
import { HttpProblem } from '../http/problem.js';

/**
 * The fleet as one caller may know it. What is out of its scope is not there. Controllers and services reach clusters
 * and reservations in no other way: the lint rules keep the FleetCache from them.
 */
export class FleetView {
  /** Absent if it is not confined to any. */
  readonly namespaces?: ReadonlySet<string>;
  readonly isConfined: boolean;
  /** For an answer that lists pods or reservations. It is the same whether or not something is left out. */
  readonly warnings: readonly string[];
  private readonly admits?: (labels: Labels) => boolean;

  constructor(
    private readonly cache: FleetCache,
    { clusterSelector, namespaces }: Scope = {},
  ) {
    if (clusterSelector) this.admits = labelsMatcher(parseLabelSelector(clusterSelector));
    this.namespaces = namespaces && new Set(namespaces);
    this.isConfined = Boolean(clusterSelector ?? namespaces);
    this.warnings = namespaces ? ["Only what is in the caller's namespaces is listed."] : [];
  }

  /** Of the latest change to any cluster. */
  get revision(): number {
    return this.cache.revision;
  }

  /** A watch cannot resume from before this. */
  get horizon(): number {
    return Math.max(this.cache.horizon, this.admits ? this.cache.formerLabels.horizon : 0);
  }

  /** The hub's definitions, which are for all clusters alike. */
  get nodeGroups(): FleetCache['nodeGroups'] {
    return this.cache.nodeGroups;
  }

  find(name: string): CachedCluster | undefined {
    const cluster = this.cache.clusters.get(name);
    return cluster && this.shown(cluster);
  }

  /** Refuses with 404 if there is none. */
  get(name: string): CachedCluster {
    const cluster = this.find(name);
    if (!cluster) throw HttpProblem.unknownCluster(name);
    return cluster;
  }

  /** In order of name. */
  list(): readonly CachedCluster[] {
    const all = this.cache.list();
    return this.isConfined ? all.flatMap((cluster) => this.shown(cluster) ?? []) : all;
  }

  /** The named clusters, or else all, that have the labels. In order of name. A name that is unknown is refused with 404. */
  select(
    { clusters, labelSelector = [] }: { clusters?: string[]; labelSelector?: Requirement[] },
    now: number,
  ): CachedCluster[] {
    const named = clusters ? [...new Set(clusters)].sort().map((name) => this.get(name)) : this.list();
    const selects = filterMatcher({ labelSelector });
    return named.filter((cluster) => selects(cluster.candidate(now), now));
  }

  /** For use after a pause, since only a cluster's latest revision may be read. */
  latest(cluster: CachedCluster): CachedCluster {
    return this.cache.latest(cluster);
  }

  /** The clusters that have changed, gone or left the scope after the given revision, in order of revision. */
  changedSince(since: number): ClusterRevision[] {
    const { cache, admits } = this;
    if (!admits) return cache.changedSince(since);
    return [
      ...cache.changedSince(since).filter(({ name }) => this.find(name)),
      ...cache.formerLabels.since(since).filter(({ name, labels }) => admits(labels) && !this.find(name)),
    ].sort((a, b) => a.revision - b.revision);
  }

  /** The live ones. */
  reservations(now: number): ReservationRecord[] {
    return [...this.cache.reservations.values()].filter((record) => this.shows(record, now));
  }

  reservation(id: string, now: number): ReservationRecord | undefined {
    const record = this.cache.reservations.get(id);
    return record && this.shows(record, now) ? record : undefined;
  }

  private shown(cluster: CachedCluster): CachedCluster | undefined {
    if (this.admits?.(cluster.record.labels) === false) return undefined;
    return this.namespaces ? cluster.redacted : cluster;
  }

  private shows({ cluster, workload, expiresAt }: ReservationRecord, now: number): boolean {
    const { admits, namespaces } = this;
    if (expiresAt.getTime() <= now || (admits && !this.find(cluster))) return false;
    return (
      !namespaces || templatesOf(workload).every(({ namespace = 'default' }) => namespaces.has(namespace))
    );
  }
}
