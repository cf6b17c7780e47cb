import pg from 'pg';
import { onTestFinished } from 'vitest';

/** Holds a lock until the test releases it, so that no test depends on how long something takes. */
export async function lockTable(databaseUrl: string, table: string, mode = 'ACCESS EXCLUSIVE') {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  onTestFinished(() => client.end());
  await client.query(`BEGIN; LOCK ${table} IN ${mode} MODE`);
  const waiting = 'SELECT FROM pg_locks WHERE NOT granted AND relation = $1::regclass';
  return {
    waiters: async () => (await client.query(waiting, [table])).rowCount,
    release: () => client.query('ROLLBACK'),
  };
}
