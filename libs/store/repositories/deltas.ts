import type { LogRange } from '#domain/replica/cluster-replica.js';
import type { SectionLog } from '#domain/snapshot/delta-log.js';
import type { DeltaLine } from '#domain/snapshot/stored-delta.js';
import type { Database, Query } from '../database.js';
import { unpack } from '../payload.js';

export interface WantedRange {
  clusterId: number;
  range: LogRange;
}

const READ = `
  SELECT wanted.position::int, piece.*
  FROM unnest($1::int[], $2::text[], $3::bigint[], $4::bigint[]) WITH ORDINALITY
    AS wanted (cluster_id, section, first, last, position),
  LATERAL (
    SELECT version, payload FROM inbox_pieces
    WHERE cluster_id = wanted.cluster_id AND section = wanted.section AND version BETWEEN wanted.first AND wanted.last
    ORDER BY version
  ) piece`;

interface DeltaRow {
  position: number;
  version: number;
  payload: Buffer;
}

const REMOVE_UNUSED = `
  DELETE FROM inbox_pieces p WHERE cluster_id = $1 AND version <= $2 AND NOT EXISTS (
    SELECT FROM unnest($3::text[], $4::bigint[], $5::bigint[]) AS log (section, first, last)
    WHERE log.section = p.section AND p.version BETWEEN log.first AND log.last
  )`;

/**
 * Emptying the fingerprint makes the mended content a new revision, so that every api process reads it. Lowering the
 * format has a worker report the damage, also if the agent sends nothing more.
 */
const MARK_DAMAGED = `
  WITH observed AS (
    UPDATE observations SET fingerprint = '', format = 0 WHERE cluster_id = $1 AND generation = coalesce($4, generation)
    RETURNING cluster_id
  )
  UPDATE inboxes SET damaged = damaged || jsonb_build_object($2::text, $3::bigint)
  WHERE cluster_id IN (SELECT cluster_id FROM observed)
  RETURNING cluster_id`;

/** Keeps each statement short, however much a process has to read. */
const BYTES_PER_QUERY = 16 * 2 ** 20;
const RANGES_PER_QUERY = 500;
const NEWLINE = 0x0a;

/** Deltas as they came from the database, still packed. */
export class FetchedDeltas {
  private readonly rows = new Map<LogRange, DeltaRow[]>();

  static async fetch(query: Query, wanted: readonly WantedRange[]): Promise<FetchedDeltas> {
    const fetched = new FetchedDeltas();
    for (let start = 0, end = 0; start < wanted.length; start = end) {
      for (
        let bytes = 0;
        end < wanted.length && end - start < RANGES_PER_QUERY && bytes < BYTES_PER_QUERY;
        end++
      ) {
        bytes += wanted[end]!.range.size ?? BYTES_PER_QUERY / 16;
      }
      const batch = wanted.slice(start, end);
      const rows = await query<DeltaRow>(READ, [
        batch.map(({ clusterId }) => clusterId),
        batch.map(({ range }) => range.section),
        batch.map(({ range }) => range.from),
        batch.map(({ range }) => range.last),
      ]);
      for (const { range } of batch) fetched.rows.set(range, []);
      for (const row of rows) fetched.rows.get(batch[row.position - 1]!.range)!.push(row);
    }
    return fetched;
  }

  /** Can be read once. Throws if a delta is missing, since carrying on could make a full cluster look free. */
  async *lines(range: LogRange): AsyncIterable<DeltaLine> {
    const rows = (this.rows.get(range) ?? []).sort((a, b) => a.version - b.version);
    this.rows.delete(range);
    if (
      rows.at(-1)?.version !== range.last ||
      (range.from === range.first && rows[0]?.version !== range.first)
    ) {
      throw new Error('a delta is missing');
    }
    let size = 0;
    for (const { payload } of rows) {
      let unended: Buffer[] = [];
      for await (const chunk of unpack(payload)) {
        size += chunk.length;
        let start = 0;
        for (let end; (end = chunk.indexOf(NEWLINE, start)) >= 0; start = end + 1, unended = [])
          yield parseLine([...unended, chunk.subarray(start, end)]);
        unended.push(chunk.subarray(start));
      }
      yield parseLine(unended);
    }
    if (size !== (range.size ?? size))
      throw new Error(`it has ${size} bytes where ${range.size} were stored`);
  }
}

function parseLine(parts: Buffer[]): DeltaLine {
  return JSON.parse(Buffer.concat(parts).toString()) as DeltaLine;
}

/** The deltas that the inbox has stored. */
export class DeltaRepository {
  constructor(private readonly database: Database) {}

  fetch(wanted: readonly WantedRange[]): Promise<FetchedDeltas> {
    return FetchedDeltas.fetch(this.database.query, wanted);
  }

  /** Deletes the deltas up to an inbox version that none of the logs has. */
  async removeUnused(clusterId: number, version: number, inUse: SectionLog[]): Promise<void> {
    await this.database.query(REMOVE_UNUSED, [
      clusterId,
      version,
      inUse.map(({ section }) => section),
      inUse.map(({ first }) => first),
      inUse.map(({ last }) => last),
    ]);
  }

  /**
   * Has the agent asked for the whole section. A worker gives the generation that it read, since a log may be gone
   * just because another worker has gone past it: then nothing is marked, and the answer is false.
   */
  async markDamaged(
    clusterId: number,
    { section, first }: SectionLog,
    generation?: number,
  ): Promise<boolean> {
    return (
      (
        await this.database.query<{ cluster_id: number }>(MARK_DAMAGED, [
          clusterId,
          section,
          first,
          generation,
        ])
      ).length > 0
    );
  }
}
