import { EventEmitter } from 'node:events';
import { Injectable } from '@nestjs/common';
import { sortedBy } from '#domain/ordering.js';
import type { Candidate } from '#domain/selection/candidate.js';
import type { Changed, Changes, ClusterRecord } from '#store/repositories/change-feed.js';
import type { NodeGroupRecord } from '#store/repositories/node-groups.js';
import type { ReservationRecord } from '#store/repositories/reservations.js';
import type { TokenRecord } from '#store/repositories/tokens.js';
import { HttpProblem } from '../http/problem.js';
import { HubSettings } from '../settings.js';
import { CachedCluster } from './cached-cluster.js';

/** This process's copy of the database, from which every read is answered. The CacheSync keeps it up to date. */
@Injectable()
export class FleetCache {
  /** `applied` follows each batch of changes. */
  readonly events = new EventEmitter<{ applied: [Changes] }>().setMaxListeners(0);
  readonly clusters = new Map<string, CachedCluster>();
  readonly tokensByHash = new Map<string, TokenRecord>();
  readonly reservations = new Map<string, ReservationRecord>();
  /** Replaced on each change, so that what is derived from it can be cached by its identity. */
  nodeGroups: ReadonlyMap<string, NodeGroupRecord> = new Map();
  /** Of the latest change to a cluster. */
  revision = 0;
  horizon = 0;
  private readonly tokens = new Map<string, TokenRecord>();
  /** The latest revision of each cluster, removed ones included back to `horizon`, in order of revision. */
  private readonly revisions = new Map<string, number>();
  private sorted?: CachedCluster[];
  private log?: { name: string; revision: number }[];

  constructor(private readonly settings: HubSettings) {}

  /** In order of name. */
  list(): readonly CachedCluster[] {
    return (this.sorted ??= sortedBy(this.clusters.values(), ({ name }) => name));
  }

  candidates(now: number): Candidate[] {
    return this.list().map((member) => member.candidate(now));
  }

  /** The clusters that have changed or gone after the given revision, in order of revision. */
  changedSince(since: number): { name: string; revision: number }[] {
    this.log ??= Array.from(this.revisions, ([name, revision]) => ({ name, revision }));
    return this.log.slice(this.log.findLastIndex(({ revision }) => revision <= since) + 1);
  }

  /** Refuses with 404 if there is none. */
  get(name: string): CachedCluster {
    const member = this.clusters.get(name);
    if (!member) throw HttpProblem.unknownCluster(name);
    return member;
  }

  /** All in one turn of the event loop, so that no request sees half of a batch. */
  apply(changes: Changes, partOf: (cluster: ClusterRecord, digest: string) => unknown): void {
    const times = new Map(changes.observations.map(({ name, times }) => [name, times]));
    const members = changes.clusters.map(({ key, revision, record }): Changed<CachedCluster> => {
      const member =
        record &&
        new CachedCluster(
          record,
          revision,
          (digest) => partOf(record, digest),
          this.settings,
          times.get(key) ?? this.clusters.get(key)?.observationTimes,
        );
      return { key, revision, record: member };
    });
    if (changes.isWhole) this.clear();

    update(this.clusters, members);
    for (const { key, revision } of members) {
      this.revisions.delete(key);
      this.revisions.set(key, revision);
      this.revision = revision;
      this.sorted = this.log = undefined;
    }
    for (const { name, times } of changes.observations) this.clusters.get(name)?.observe(times);

    if (changes.horizon > this.horizon) {
      this.horizon = changes.horizon;
      for (const [name, revision] of this.revisions) {
        if (revision <= this.horizon && !this.clusters.has(name)) this.revisions.delete(name);
      }
    }
    // A list's revision is where a watch starts, so it must never be one that is too old to watch from.
    this.revision = Math.max(this.revision, this.horizon);

    for (const { key, record } of changes.tokens) {
      this.tokensByHash.delete(this.tokens.get(key)?.hash ?? '');
      if (record) this.tokensByHash.set(record.hash, record);
    }
    update(this.tokens, changes.tokens);
    update(this.reservations, changes.reservations);
    if (changes.nodeGroups.length > 0) this.nodeGroups = update(new Map(this.nodeGroups), changes.nodeGroups);
    this.events.emit('applied', changes);
  }

  private clear(): void {
    for (const map of [this.clusters, this.revisions, this.tokens, this.tokensByHash, this.reservations])
      map.clear();
    this.nodeGroups = new Map();
    this.sorted = this.log = undefined;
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
