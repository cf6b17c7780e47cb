import { Injectable, type OnModuleInit } from '@nestjs/common';
import type { Receipt } from '#contracts/snapshot.js';
import { receive } from '#domain/snapshot/inbox.js';
import { quoted } from '#domain/invalid-input.js';
import { SummaryQueue } from '#queue/summary-queue.js';
import { Store } from '#store/store.js';
import { PeriodicTasks } from '../periodic-tasks.js';
import { HttpProblem } from '../http/problem.js';
import { Log } from '../log.js';
import { HubMetrics } from '../metrics/hub-metrics.js';
import { HubSettings } from '../settings.js';
import { KeyedMutex } from '../keyed-mutex.js';
import type { PreparedSnapshot } from './arrival.js';

const WINDOW_TICK_MS = 1000;
const MAX_ATTEMPTS = 20;

@Injectable()
export class IngestService implements OnModuleInit {
  private readonly mutex = new KeyedMutex();
  private waitingBytes = 0;

  constructor(
    private readonly store: Store,
    private readonly queue: SummaryQueue,
    private readonly settings: HubSettings,
    private readonly tasks: PeriodicTasks,
    private readonly metrics: HubMetrics,
    private readonly log: Log,
  ) {}

  onModuleInit(): void {
    this.tasks.every(WINDOW_TICK_MS, 'recording uptime', () => this.store.inboxes.keepWindowOpen(new Date()));
  }

  /** Resolves once the snapshot is committed. The job may be lost: the sweep makes up for that. */
  async accept(cluster: string, snapshot: PreparedSnapshot): Promise<Receipt> {
    if (this.waitingBytes > this.settings.maxSnapshotBytes) {
      throw new HttpProblem(503, 'too many snapshots are waiting for the database', { retryAfterSeconds: 2 });
    }
    const bytes = [...snapshot.pieces.values()].reduce((sum, json) => sum + json.length, 0);
    this.waitingBytes += bytes;
    try {
      const accepted = await this.mutex.run(cluster, () => this.commit(cluster, snapshot));
      this.metrics.snapshots.inc({ result: accepted ? 'accepted' : 'ignored' });
      if (accepted) void this.log.attempt('enqueueing', () => this.queue.announce(cluster));
      return { accepted };
    } finally {
      this.waitingBytes -= bytes;
    }
  }

  private async commit(cluster: string, { arrival, clusterUid, pieces }: PreparedSnapshot): Promise<boolean> {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const record = await this.store.inboxes.read(cluster);
      if (!record) throw HttpProblem.unknownCluster(cluster);
      if (clusterUid && record.clusterUid && clusterUid !== record.clusterUid) {
        throw uidConflict(`"${cluster}" is bound to ${quoted(record.clusterUid)}, not ${quoted(clusterUid)}`);
      }

      const verdict = receive(record.inbox ?? undefined, arrival, Date.now(), {
        readyAfterMs: this.settings.readyAfterMs,
        staleAfterMs: record.staleAfterMs ?? this.settings.staleAfterMs,
      });
      if (verdict.outcome === 'ignored') return false;
      if (verdict.outcome === 'resend') {
        this.metrics.snapshots.inc({ result: 'resend' });
        const resend = verdict.sections;
        throw new HttpProblem(409, `send these sections whole: ${resend.join(', ')}`, { resend });
      }

      const outcome = await this.store.inboxes.write({
        clusterId: record.clusterId,
        clusterUid,
        inbox: verdict.inbox,
        pieces: [...pieces].filter(([section]) => verdict.store.includes(section)),
      });
      if (outcome === 'written') return true;
      if (outcome === 'uid-taken')
        throw uidConflict(`${quoted(clusterUid ?? '')} is bound to another cluster name`);
    }
    throw new HttpProblem(503, 'too many snapshots of this cluster arrive at once', { retryAfterSeconds: 1 });
  }
}

function uidConflict(cause: string): HttpProblem {
  const message = `${cause}; if this is meant, an admin can rebind the name that holds the old binding`;
  return HttpProblem.ofFields([{ field: 'clusterUid', message }], 409);
}
