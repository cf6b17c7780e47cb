import { Injectable } from '@nestjs/common';
import type { Receipt } from '#contracts/snapshot.js';
import { quoted } from '#domain/invalid-input.js';
import { replacedLogs } from '#domain/snapshot/delta-log.js';
import { receive } from '#domain/snapshot/inbox.js';
import { SummaryQueue } from '#queue/summary-queue.js';
import type { InboxRecord, InboxWrite } from '#store/repositories/inboxes.js';
import { Store } from '#store/store.js';
import { Batcher } from '../batcher.js';
import { HttpProblem } from '../http/problem.js';
import { KeyedMutex } from '../keyed-mutex.js';
import { Log } from '../log.js';
import { HubMetrics } from '../metrics/hub-metrics.js';
import { HubSettings } from '../settings.js';
import type { PreparedSnapshot } from './arrival.js';

const MAX_ATTEMPTS = 20;
const BATCHES = { gapMs: 100, maxItems: 100 };
/** A larger snapshot is committed on its own, so that small ones do not wait for it. */
const MAX_BATCHED_BYTES = 128 * 1024;

interface Push {
  cluster: string;
  snapshot: PreparedSnapshot;
}

/** `outdated`: another process wrote the inbox first, so the snapshot has to be folded in again. */
type Outcome = 'accepted' | 'ignored' | 'outdated' | HttpProblem;

/** Folds snapshots into their clusters' inboxes, and tells the workers. */
@Injectable()
export class IngestService {
  private readonly eachCluster = new KeyedMutex();
  private readonly batcher = new Batcher((pushes: Push[]) => this.commit(pushes), BATCHES);
  private waitingBytes = 0;

  constructor(
    private readonly store: Store,
    private readonly queue: SummaryQueue,
    private readonly settings: HubSettings,
    private readonly metrics: HubMetrics,
    private readonly log: Log,
  ) {}

  /** Resolves once the snapshot is committed. The job may be lost: the sweep makes up for that. */
  async accept(cluster: string, snapshot: PreparedSnapshot): Promise<Receipt> {
    if (this.waitingBytes > this.settings.maxSnapshotBytes) {
      throw new HttpProblem(503, 'too many snapshots are waiting for the database', { retryAfterSeconds: 2 });
    }
    const bytes = [...snapshot.deltas.values()].reduce((sum, payload) => sum + payload.length, 0);
    this.waitingBytes += bytes;
    try {
      const result = await this.eachCluster.run(cluster, () =>
        this.commitInTurn({ cluster, snapshot }, bytes),
      );
      this.metrics.snapshots.inc({ result });
      return { accepted: result === 'accepted' };
    } finally {
      this.waitingBytes -= bytes;
    }
  }

  private async commitInTurn(push: Push, bytes: number): Promise<'accepted' | 'ignored'> {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const outcome =
        bytes > MAX_BATCHED_BYTES ? (await this.commit([push]))[0]! : await this.batcher.add(push);
      if (outcome instanceof HttpProblem) throw outcome;
      if (outcome !== 'outdated') return outcome;
    }
    throw new HttpProblem(503, 'too many snapshots of this cluster arrive at once', { retryAfterSeconds: 1 });
  }

  /** One read, one write and one job for all of them. They are of different clusters. */
  private async commit(pushes: Push[]): Promise<Outcome[]> {
    const records = await this.store.inboxes.read(pushes.map(({ cluster }) => cluster));
    const byName = new Map(records.map((record) => [record.cluster, record]));
    const steps = pushes.map((push) => this.fold(push, byName.get(push.cluster)));
    const written = await this.store.inboxes.write(steps.filter(isWrite));

    const needJobs: string[] = [];
    const outcomes = steps.map((step, index): Outcome => {
      if (!isWrite(step)) return step;
      const outcome = written.shift()!;
      if (outcome === 'outdated') return outcome;
      if (outcome === 'uid-taken')
        return uidConflict(`${quoted(step.clusterUid)} is bound to another cluster name`);
      if (outcome === 'first-in-line') needJobs.push(pushes[index]!.cluster);
      return 'accepted';
    });
    if (needJobs.length > 0) void this.log.attempt('enqueueing', () => this.queue.add(needJobs));
    return outcomes;
  }

  private fold({ cluster, snapshot }: Push, record: InboxRecord | undefined): InboxWrite | Outcome {
    const { arrival, clusterUid, deltas } = snapshot;
    if (!record) return HttpProblem.unknownCluster(cluster);
    if (clusterUid && record.clusterUid && clusterUid !== record.clusterUid) {
      return uidConflict(`"${cluster}" is bound to ${quoted(record.clusterUid)}, not ${quoted(clusterUid)}`);
    }

    const rules = {
      readyAfterMs: this.settings.readyAfterMs,
      staleAfterMs: record.staleAfterMs ?? this.settings.staleAfterMs,
    };
    const verdict = receive(record.inbox ?? undefined, arrival, Date.now(), rules, record.damage);
    if (verdict.outcome === 'ignored') return 'ignored';
    if (verdict.outcome === 'resend') {
      this.metrics.snapshots.inc({ result: 'resend' });
      const resend = verdict.sections;
      return new HttpProblem(409, `send these sections whole: ${resend.join(', ')}`, { resend });
    }
    const mayReplace = deltas.size > 0 || verdict.dropsLogs;
    return {
      clusterId: record.clusterId,
      clusterUid,
      inbox: verdict.inbox,
      deltas: [...deltas].filter(([section]) => verdict.store.includes(section)),
      replaced: record.inbox && mayReplace ? replacedLogs(record.inbox, verdict.inbox) : [],
    };
  }
}

function isWrite(step: InboxWrite | Outcome): step is InboxWrite {
  return typeof step === 'object' && 'inbox' in step;
}

function uidConflict(cause: string): HttpProblem {
  const message = `${cause}; if this is meant, an admin can rebind the name that holds the old binding`;
  return HttpProblem.ofFields([{ field: 'clusterUid', message }], 409);
}
