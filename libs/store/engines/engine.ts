import type pg from 'pg';
import type { WriteFailures } from './write-failures.js';

/** The channel on which writers wake the API processes. */
export const CHANNEL = 'fleetgauge';

/** What BullMQ's Postgres back end needs of a pool. */
export type QueuePool = Pick<pg.Pool, 'query' | 'connect' | 'end' | 'on' | 'removeAllListeners'>;

/** A running Postgres: a server, or PGlite in this process. */
export interface Engine {
  pool: pg.Pool;
  /** Where the tables are: the first schema of the role's search path that exists. */
  schema: string;
  writeFailures: WriteFailures;
  /** Whether each connection is a session of its own, in which statements can stay prepared. */
  prepares: boolean;
  queuePool(): QueuePool;
  /** Calls `wake` after commits on CHANNEL. Calls can be missed, so poll as well. */
  listen(wake: () => void): void | Promise<void>;
  /** What autovacuum and the checkpointer do on a server. */
  maintain?(): Promise<void>;
  close(): Promise<void>;
}
