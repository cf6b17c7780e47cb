import { createPostgresBackend, type PgPool, Queue, runMigrations, Worker } from 'bullmq';
import type { Backend } from './backend.js';

const INSUFFICIENT_PRIVILEGE = '42501';

export async function postgresBackend(connection: PgPool): Promise<Backend> {
  const client = await connection.connect();
  try {
    await runMigrations(client);
  } catch (error) {
    const { code, message } = error as Error & { code?: string };
    if (code !== INSUFFICIENT_PRIVILEGE) throw error;
    const remedy = 'grant the role CREATE on the database, or set REDIS_URL';
    throw new Error(`cannot set up the queue's schema "bullmq": ${message}; ${remedy}`, { cause: error });
  } finally {
    client.release();
  }
  // The classes differ between back ends only in members that are not used here.
  return {
    queue: (name, options) => new Queue(name, { ...options, connection }, createPostgresBackend) as never,
    worker: (name, processor, options) =>
      new Worker(name, processor, { ...options, connection }, createPostgresBackend) as never,
    // The store watches these connections for refused writes, along with its own.
    failure: () => undefined,
    probe: () => Promise.resolve(),
    close: () => {},
  };
}
