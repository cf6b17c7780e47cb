// Prisma's migration engine is a download that installs behind a firewall cannot make. This applies the same
// files and keeps the same records, so Prisma's own tools accept the result.
import { createHash, randomUUID } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type pg from 'pg';

const PRISMA_LOCK = 72707369;
const PATIENCE_MS = 600_000;
const FOLDER = join(
  dirname(createRequire(import.meta.url).resolve('fleetgauge/package.json')),
  'prisma/migrations',
);

const CREATE_RECORDS = `
  CREATE TABLE IF NOT EXISTS _prisma_migrations (
    id VARCHAR(36) PRIMARY KEY,
    checksum VARCHAR(64) NOT NULL,
    finished_at TIMESTAMPTZ,
    migration_name VARCHAR(255) NOT NULL,
    logs TEXT,
    rolled_back_at TIMESTAMPTZ,
    started_at TIMESTAMPTZ NOT NULL DEFAULT now(),
    applied_steps_count INTEGER NOT NULL DEFAULT 0
  )`;

export interface Migration {
  name: string;
  sql: string;
}

export async function readMigrations(): Promise<Migration[]> {
  const entries = await readdir(FOLDER, { withFileTypes: true });
  const names = entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
  return Promise.all(
    names
      .sort()
      .map(async (name) => ({ name, sql: await readFile(join(FOLDER, name, 'migration.sql'), 'utf8') })),
  );
}

export async function migrate(pool: pg.Pool): Promise<void> {
  const client = await pool.connect();
  const run = (text: string, values?: unknown[]): Promise<pg.QueryResult<{ checksum: string }>> =>
    client.query({ text, values, query_timeout: PATIENCE_MS } as pg.QueryConfig);
  try {
    for (const { name, sql } of await readMigrations()) {
      const checksum = createHash('sha256').update(sql).digest('hex');
      await run(`BEGIN; SELECT pg_advisory_xact_lock(${PRISMA_LOCK}); ${CREATE_RECORDS}`);
      const { rows } = await run(
        'SELECT checksum FROM _prisma_migrations WHERE migration_name = $1 AND finished_at IS NOT NULL',
        [name],
      );
      if (rows.length === 0) {
        await run(sql);
        await run(
          `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
           VALUES ($1, $2, $3, now(), 1)`,
          [randomUUID(), checksum, name],
        );
      } else if (rows[0]?.checksum !== checksum) {
        throw new Error(`migration ${name} differs from the one that this database was made with`);
      }
      await run('COMMIT');
    }
    client.release();
  } catch (error) {
    client.release(true);
    throw error;
  }
}
