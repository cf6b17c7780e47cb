import { EventEmitter } from 'node:events';
import { isDeepStrictEqual } from 'node:util';
import { Inject, Injectable } from '@nestjs/common';
import type { ClusterReplica } from '#domain/replica/cluster-replica.js';
import type { Changed, Changes, ClusterRecord } from '#store/repositories/change-feed.js';
import type { NodeGroupRecord } from '#store/repositories/registry.js';
import type { ReservationRecord } from '#store/repositories/reservations.js';
import type { TokenRecord } from '#store/repositories/tokens.js';
import { HttpProblem } from '../http/problem.js';
import { HubSettings } from '../settings.js';
import { CachedCluster, type CacheSettings } from './cached-cluster.js';
import { LabelLog } from './label-log.js';
import { ReservedAmounts } from './reserved-amounts.js';
import { type ClusterRevision, RevisionLog } from './revision-log.js';

/** A cluster's replica, and the step that brings it to the cluster's new revision. */
export interface ReplicaUpdate {
  replica: ClusterReplica;
  commit?: () => void;
}

/** This process's copy of the database, which the CacheSync keeps up to date. A request reads it through a FleetView. */
@Injectable()
export class FleetCache {
  /** `applied` follows each batch of changes. */
  readonly events = new EventEmitter<{ applied: [Changes] }>().setMaxListeners(0);
  readonly clusters = new Map<string, CachedCluster>();
  readonly tokensByHash = new Map<string, TokenRecord>();
  /** The cluster that each registered `agent.tokenSha256` reports on. */
  readonly clustersByAgentHash = new Map<string, string>();
  readonly reservations = new Map<string, ReservationRecord>();
  /** Replaced on each change, so that what is derived from it can be cached by its identity. */
  nodeGroups: ReadonlyMap<string, NodeGroupRecord> = new Map();
  /** Of the latest change to a cluster. */
  revision = 0;
  horizon = 0;
  formerLabels = new LabelLog();
  private readonly reserved = new ReservedAmounts();
  private readonly tokens = new Map<string, TokenRecord>();
  /** It has the removed clusters back to `horizon`. */
  private revisions = new RevisionLog();
  private sortedNames?: string[];
  private sorted?: CachedCluster[];

  constructor(@Inject(HubSettings) private readonly settings: CacheSettings) {}

  /** In order of name. */
  list(): readonly CachedCluster[] {
    this.sortedNames ??= [...this.clusters.keys()].sort();
    return (this.sorted ??= this.sortedNames.map((name) => this.clusters.get(name)!));
  }

  /** The clusters that have changed or gone after the given revision, in order of revision. */
  changedSince(since: number): ClusterRevision[] {
    return this.revisions.since(since);
  }

  /** Refuses with 404 if there is none. */
  get(name: string): CachedCluster {
    const cluster = this.clusters.get(name);
    if (!cluster) throw HttpProblem.unknownCluster(name);
    return cluster;
  }

  /** For use after a pause, since only a cluster's latest revision may be read. One that has gone stays as it was. */
  latest(cluster: CachedCluster): CachedCluster {
    const latest = this.clusters.get(cluster.name) ?? cluster;
    return cluster.isRedacted ? latest.redacted : latest;
  }

  /** Undefined also if the name has since been removed and registered again, which makes it another cluster. */
  sameClusterAs({ name, id }: ClusterRecord): CachedCluster | undefined {
    const known = this.clusters.get(name);
    return known?.record.id === id ? known : undefined;
  }

  /** All in one turn of the event loop, so that no request sees half of a batch. */
  apply(changes: Changes, updateOf: (cluster: ClusterRecord) => ReplicaUpdate): void {
    const clusters = changes.clusters.map(({ key, revision, record }): Changed<CachedCluster> => {
      if (!record) return { key, revision };
      const { replica, commit } = updateOf(record);
      commit?.();
      return {
        key,
        revision,
        record: new CachedCluster(
          record,
          revision,
          replica,
          this.settings,
          this.reserved,
          this.sameClusterAs(record),
        ),
      };
    });
    if (changes.isWhole) this.clear();

    for (const { key, revision, record } of clusters) {
      if (!record || !this.clusters.has(key)) this.sortedNames = undefined;
      this.sorted = undefined;
      this.revisions.add(key, revision);
      this.followRegistration(this.clusters.get(key)?.record, record?.record, revision);
      this.revision = revision;
    }
    update(this.clusters, clusters);
    for (const { name, times } of changes.observations) this.clusters.get(name)?.observe(times);

    if (changes.horizon > this.horizon) {
      this.horizon = changes.horizon;
      this.revisions.forget(({ name, revision }) => revision <= this.horizon && !this.clusters.has(name));
    }
    // A list's revision is where a watch starts, so it must never be one that is too old to watch from.
    this.revision = Math.max(this.revision, this.horizon);
    if (changes.isWhole) this.formerLabels = new LabelLog(this.revision);

    for (const { key, record } of changes.tokens) {
      this.tokensByHash.delete(this.tokens.get(key)?.hash ?? '');
      if (record) this.tokensByHash.set(record.hash, record);
    }
    update(this.tokens, changes.tokens);
    for (const { key, record } of changes.reservations)
      this.reserved.replace(this.reservations.get(key), record);
    update(this.reservations, changes.reservations);
    if (changes.nodeGroups.length > 0) this.nodeGroups = update(new Map(this.nodeGroups), changes.nodeGroups);
    this.events.emit('applied', changes);
  }

  private followRegistration(
    before: ClusterRecord | undefined,
    after: ClusterRecord | undefined,
    revision: number,
  ): void {
    if (before && !isDeepStrictEqual(before.labels, after?.labels))
      this.formerLabels.add({ name: before.name, labels: before.labels, revision });
    const old = before?.agent?.tokenSha256;
    // One batch may move a hash to another cluster.
    if (before && old && this.clustersByAgentHash.get(old) === before.name)
      this.clustersByAgentHash.delete(old);
    if (after?.agent?.tokenSha256) this.clustersByAgentHash.set(after.agent.tokenSha256, after.name);
  }

  private clear(): void {
    const { clusters, tokens, tokensByHash, clustersByAgentHash, reservations, reserved } = this;
    for (const map of [clusters, tokens, tokensByHash, clustersByAgentHash, reservations, reserved])
      map.clear();
    this.nodeGroups = new Map();
    this.revisions = new RevisionLog();
    this.sorted = this.sortedNames = undefined;
    this.revision = this.horizon = 0;
  }
}

function update<T>(records: Map<string, T>, changes: Changed<T>[]): Map<string, T> {
  for (const { key, record } of changes) {
    if (record) records.set(key, record);
    else records.delete(key);
  }
  return records;
}
