// The hub's way from a snapshot to a summary, with the deltas kept in memory in place of Postgres.
import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { snapshotSchema } from '#contracts/snapshot.js';
import type { ClusterContents } from '#domain/cluster/cluster-contents.js';
import { ClusterReplica, type LogRange } from '#domain/replica/cluster-replica.js';
import { type StoredCluster, updateFromContents } from '#domain/replica/summary-update.js';
import { listLogs } from '#domain/snapshot/delta-log.js';
import { type Inbox, receive } from '#domain/snapshot/inbox.js';
import { OPTIONAL_SECTIONS, type SectionName } from '#domain/snapshot/sections.js';
import type { DeltaLine } from '#domain/snapshot/stored-delta.js';
import { SUMMARY_FORMAT } from '#domain/summary/summary.js';
import { prepareSnapshot } from '#hub/ingest/arrival.js';
import { unpack } from '#store/payload.js';
import { observed } from './workloads.js';

export const unpackedText = (payload: Uint8Array) => text(Readable.from(unpack(Buffer.from(payload))));

export class MemoryCluster {
  inbox?: Inbox;
  worker = new ClusterReplica('worker');
  stored: Pick<StoredCluster, 'summary' | 'logs' | 'fingerprint'> = {
    summary: null,
    logs: null,
    fingerprint: null,
  };
  revision = 0;
  private deltas: { section: SectionName; version: number; payload: Uint8Array }[] = [];

  /** Gives the sections that the hub asks for whole, if it does. Keeps only the deltas that the inbox's logs have. */
  push(snapshot: unknown) {
    const { arrival, deltas } = prepareSnapshot(snapshotSchema.parse(snapshot));
    const verdict = receive(this.inbox, arrival, 0, { readyAfterMs: 0, staleAfterMs: 60_000 });
    if (verdict.outcome !== 'accepted') return verdict.outcome === 'resend' ? verdict.sections : undefined;
    const { version } = (this.inbox = verdict.inbox);
    for (const section of verdict.store)
      this.deltas.push({ section, version, payload: deltas.get(section)! });
    const logs = listLogs(this.inbox);
    this.deltas = this.deltas.filter(({ section, version }) =>
      logs.some((log) => log.section === section && version >= log.first && version <= log.last),
    );
    return undefined;
  }

  /** As a worker does. */
  async summarise() {
    const { stored } = this;
    await this.catchUp(this.worker);
    const rest = {
      damage: {},
      clusterUid: null,
      silent: false,
      wasSilent: false,
      staleAfterMs: Infinity,
      ingestOpenedAt: new Date(0),
      times: {},
    };
    const work = { ...stored, ...rest, inbox: this.inbox!, summarisedVersion: 0, format: SUMMARY_FORMAT };
    const { summary, logs, fingerprint } = updateFromContents(work, this.worker, 0);
    if (summary) this.revision++;
    this.stored = { summary: summary ?? stored.summary, logs: logs!, fingerprint: fingerprint! };
    return this.stored.summary!;
  }

  async catchUp(replica: ClusterReplica, maxBytesInPlace?: number) {
    (await replica.catchUp(this.inbox!, maxBytesInPlace).prepare((range) => this.lines(range)))();
    return replica;
  }

  async *lines({ section, from, last }: LogRange) {
    for (const delta of this.deltas) {
      if (delta.section !== section || delta.version < from || delta.version > last) continue;
      for (const line of (await unpackedText(delta.payload)).split('\n')) yield JSON.parse(line) as DeltaLine;
    }
  }
}

export function contentsIn(replica: ClusterReplica): ClusterContents {
  const seen = <T>(value: T | undefined) => value && observed(value);
  return {
    nodes: seen(replica.nodes),
    state: seen(replica.state),
    errors: {},
    ...Object.fromEntries(OPTIONAL_SECTIONS.map((name) => [name, seen(replica.list(name))])),
  };
}
