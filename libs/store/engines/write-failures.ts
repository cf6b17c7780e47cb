import type pg from 'pg';

/** SQLSTATEs for a full disk, an I/O error and a read-only server. */
const CANNOT_WRITE = new Set(['53100', '58030', '25006']);
/** Longer than the gap between an agent's heartbeats, so that a lasting failure is reported without a break. */
const REMEMBERED_MS = 15_000;

/**
 * Watches the hub's real statements for writes that Postgres refuses. A test write would not do: on a full disk, a
 * small update still succeeds while a table cannot grow.
 */
export class WriteFailures {
  private last?: { message: string; at: number };

  watch(pool: pg.Pool): void {
    pool.on('connect', (client) =>
      client.connection.on('errorMessage', ({ code = '', message }: pg.DatabaseError) => {
        if (CANNOT_WRITE.has(code)) this.last = { message, at: performance.now() };
      }),
    );
  }

  /** Postgres's own message, if it has refused a write lately. */
  get recent(): string | undefined {
    return this.last && performance.now() - this.last.at < REMEMBERED_MS ? this.last.message : undefined;
  }
}
