import { execFileSync } from 'node:child_process';
import { chmodSync, chownSync, cpSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Redis } from 'ioredis';
import pg from 'pg';
import { program } from './programs.js';
import { freePort, scratchFolder, Service } from './service.js';

const NOBODY = 65534;

/** Postgres refuses to run as root, and another user may be unable to reach programs under root's folders. */
function postgresPrograms(folder: string) {
  const bin = dirname(realpathSync(program('initdb')));
  if (process.getuid?.() !== 0) return { bin, user: {} };
  const user = { uid: NOBODY, gid: NOBODY, cwd: folder };
  chownSync(folder, NOBODY, NOBODY);
  chmodSync(folder, 0o755);
  try {
    execFileSync(join(bin, 'initdb'), ['--version'], user);
    return { bin, user };
  } catch {
    const copy = join(folder, 'programs');
    for (const part of ['bin/initdb', 'bin/postgres', 'lib', 'share']) {
      cpSync(join(bin, '..', part), join(copy, part), { recursive: true, verbatimSymlinks: true });
    }
    return { bin: join(copy, 'bin'), user };
  }
}

export async function startPostgres() {
  const folder = scratchFolder('postgres');
  const { bin, user } = postgresPrograms(folder.path);
  const data = join(folder.path, 'data');
  const port = await freePort();
  const url = `postgresql://postgres@127.0.0.1:${port}/postgres`;
  const initOptions = ['--username=postgres', '--auth=trust', '--no-sync', '--encoding=UTF8', '--locale=C'];
  execFileSync(join(bin, 'initdb'), [...initOptions, data], user);

  async function query<Row extends pg.QueryResultRow>(
    sql: string,
    values?: unknown[],
    database = 'postgres',
  ) {
    const client = new pg.Client(url.replace(/postgres$/, database));
    await client.connect();
    try {
      return (await client.query<Row>(sql, values)).rows;
    } finally {
      await client.end();
    }
  }

  const args = ['-D', data, '-p', String(port), '-h', '127.0.0.1', '-k', ''];
  const service = await new Service(join(bin, 'postgres'), args, () => query('SELECT 1'), user).start();
  return {
    url,
    port,
    dataDir: data,
    service,
    query,
    /** As a crash would: the next start replays the log. */
    crash: () => service.stop('SIGQUIT'),
    async close() {
      await service.stop('SIGQUIT');
      folder.remove();
    },
  };
}

export async function startRedis(settings: string[] = []) {
  const port = await freePort();
  // A replica writes its primary's data to a file, whatever `save` says.
  const folder = scratchFolder('redis');
  const args = ['--port', String(port), '--bind', '127.0.0.1', '--save', '', '--appendonly', 'no'];
  const service = await new Service(
    program('redis-server'),
    [...args, '--dir', folder.path, ...settings],
    ({ output }) => output.includes('Ready to accept connections'),
  ).start();
  const url = `redis://127.0.0.1:${port}`;
  return {
    url,
    port,
    dataDir: folder.path,
    service,
    async call(command: string, ...values: (string | number)[]) {
      const client = new Redis(url);
      return await client.call(command, ...values).finally(() => client.disconnect());
    },
    close: () => service.stop().then(folder.remove),
  };
}
