import { Injectable } from '@nestjs/common';
import type { CatchUp, ClusterReplica } from '#domain/replica/cluster-replica.js';
import {
  damagedLogOf,
  hasNews,
  needsContents,
  type SummaryUpdate,
  updateAfterHeartbeat,
  updateFromContents,
  updateWhileDamaged,
} from '#domain/replica/summary-update.js';
import { isInFuture, withTimesMovedBack } from '#domain/snapshot/clock.js';
import { DamagedLog, listLogs, replacedLogs } from '#domain/snapshot/delta-log.js';
import { StoreUnavailable } from '#store/errors.js';
import type { FetchedDeltas } from '#store/repositories/deltas.js';
import type { SummaryWork, SummaryWrite } from '#store/repositories/summaries.js';
import { Store } from '#store/store.js';
import { Log } from '../log.js';
import { HubMetrics } from '../metrics/hub-metrics.js';
import { Drainer } from '../reservations/drainer.js';
import { TimeSlice } from '../time-slice.js';
import { HubSettings } from '../settings.js';
import { ReplicaCache } from './replica-cache.js';

/** A cluster with more JSON than this to read is summarised after the others, so that they do not wait for it. */
const MAX_BATCHED_BYTES = 512 * 1024;

/** One cluster in a batch. Without `contents`, its summary is made without reading any deltas. */
interface Step {
  work: SummaryWork;
  contents?: { replica: ClusterReplica; catchUp: CatchUp };
}

function isLarge({ contents }: Step): boolean {
  const { bytes = 0, ranges = [] } = contents?.catchUp ?? {};
  return (
    bytes > MAX_BATCHED_BYTES || ranges.some(({ size, from, first }) => size === undefined && from === first)
  );
}

/** Brings summaries up to their inboxes. Doing so twice, or late, is harmless. */
@Injectable()
export class Summariser {
  private readonly replicas = new ReplicaCache();
  private readonly drainer = new Drainer((ids) => this.store.reservations.find(ids));

  constructor(
    private readonly store: Store,
    private readonly settings: HubSettings,
    private readonly metrics: HubMetrics,
    private readonly log: Log,
  ) {}

  /** Only one call at a time may have a cluster. Tells `done` of each, and whether it needs another round. */
  async summarise(clusters: string[], done: (cluster: string, needsMore: boolean) => void): Promise<void> {
    const small: Step[] = [];
    const large: Step[] = [];
    for (const read of await this.store.summaries.read(clusters, this.settings.staleAfterMs)) {
      if (await this.moveBackIfInFuture(read)) {
        done(read.name, true);
        continue;
      }
      const work = hasNews(read) && (await this.claimed(read));
      if (!work) {
        this.metrics.jobs.inc({ result: 'idle' });
        done(read.name, false);
        continue;
      }
      const step = this.plan(work);
      (isLarge(step) ? large : small).push(step);
    }
    for (const steps of [small, ...large.map((step) => [step])])
      await this.write(await this.workOut(steps), done);
  }

  /** A silent cluster's times would otherwise stay in the future. It stays silent if it was. */
  private async moveBackIfInFuture({
    clusterId,
    inbox,
    ingestSeenAt,
    wasSilent,
    summarisedVersion,
    staleAfterMs,
  }: SummaryWork): Promise<boolean> {
    const now = Math.max(Date.now(), ingestSeenAt.getTime());
    if (!isInFuture(inbox.receivedAt, now)) return false;
    const isSilent = wasSilent && summarisedVersion === inbox.version;
    const moved = {
      ...withTimesMovedBack(inbox, isSilent ? now - 2 * staleAfterMs : now),
      version: inbox.version + 1,
    };
    await this.store.inboxes.write([{ clusterId, inbox: moved, deltas: [], replaced: [] }]);
    return true;
  }

  private async claimed(work: SummaryWork): Promise<SummaryWork | undefined> {
    const hasNewLog = listLogs(work.inbox).some(({ first }) => first > work.claimedVersion);
    return hasNewLog ? this.store.summaries.claim(work) : work;
  }

  private plan(work: SummaryWork): Step {
    if (!needsContents(work) || damagedLogOf(work)) return { work };
    const replica = this.replicas.get(work.clusterId);
    return { work, contents: { replica, catchUp: replica.catchUp(work.inbox) } };
  }

  private async workOut(steps: Step[]): Promise<SummaryWrite[]> {
    const deltas = await this.store.deltas.fetch(
      steps.flatMap(
        ({ work: { clusterId }, contents }) =>
          contents?.catchUp.ranges.map((range) => ({ clusterId, range })) ?? [],
      ),
    );
    const slice = new TimeSlice();
    const writes: SummaryWrite[] = [];
    for (const step of steps) {
      const { work } = step;
      try {
        const update = await this.updateOf(step, deltas, slice);
        // An update has logs only if the replica has come up to them.
        const progress =
          update.logs && (await this.drainer.drain(step.contents!.replica, work.reservations ?? [], slice));
        writes.push({ work, update, progress });
      } catch (error) {
        if (error instanceof StoreUnavailable) throw error;
        // One cluster's fault must not hold up those in its batch. The sweep finds it again.
        this.replicas.drop(work.clusterId);
        this.metrics.jobs.inc({ result: 'failed' });
        this.log.logger.error({ cluster: work.name, error: (error as Error).message }, 'cannot summarise');
      }
    }
    return writes;
  }

  private async updateOf(
    { work, contents }: Step,
    deltas: FetchedDeltas,
    slice: TimeSlice,
  ): Promise<SummaryUpdate> {
    if (!contents) {
      const damaged = needsContents(work) && damagedLogOf(work);
      return damaged ? updateWhileDamaged(work, damaged, Date.now()) : updateAfterHeartbeat(work, Date.now());
    }
    const { replica, catchUp } = contents;
    try {
      (await catchUp.prepare((range) => deltas.lines(range), slice.pause))();
    } catch (error) {
      if (!(error instanceof DamagedLog)) throw error;
      if (await this.store.deltas.markDamaged(work.clusterId, error.log, work.generation)) {
        this.metrics.jobs.inc({ result: 'failed' });
        this.log.logger.error({ cluster: work.name, error: error.message }, 'asking for a section again');
      }
      return updateWhileDamaged(work, error.log, Date.now());
    }
    this.replicas.put(work.clusterId, replica);
    return updateFromContents(work, replica, Date.now());
  }

  private async write(
    writes: SummaryWrite[],
    done: (cluster: string, needsMore: boolean) => void,
  ): Promise<void> {
    const outcomes = await this.store.summaries.write(writes);
    for (const [index, { work, update }] of writes.entries()) {
      const outcome = outcomes[index]!;
      if (outcome === 'outdated') this.metrics.jobs.inc({ result: outcome });
      else await this.afterWrite(work, update);
      // The worker that won may have read an older inbox than this one did.
      done(work.name, outcome !== 'written');
    }
  }

  private async afterWrite(work: SummaryWork, { summary, history, logs }: SummaryUpdate): Promise<void> {
    const { name: cluster, clusterId, inbox } = work;
    this.metrics.jobs.inc({ result: summary ? 'revised' : 'unchanged' });
    if (inbox.version > work.summarisedVersion)
      this.metrics.lagSeconds.observe(Math.max(0, Date.now() - inbox.receivedAt) / 1000);
    if (work.summary)
      for (const { event } of history?.events ?? [])
        this.log.logger.info({ cluster, ...event }, 'condition changed');
    if (logs && work.logs && replacedLogs(work.logs, logs).length > 0) {
      await this.store.deltas.removeUnused(clusterId, inbox.version, listLogs(logs));
    }
  }
}
