import { chmodSync, chownSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { newCertificate } from '../deploy/certificates.js';
import { startPostgres } from '../support/databases.js';
import { ADMIN_TOKEN, BINARY, cleanEnvironment } from '../support/hub.js';
import { lacks, program } from '../support/programs.js';
import { freePort, scratchFolder, Service } from '../support/service.js';
import { call } from '../support/simulated-agent.js';
import { failedStart, startWatchedHub } from './watched-hub.js';

describe.skipIf(lacks('Postgres set-ups', 'initdb', 'openssl'))('a hub on Postgres', () => {
  const folder = scratchFolder('postgres-set-ups');
  let postgres: Awaited<ReturnType<typeof startPostgres>>;
  beforeAll(async () => void (postgres = await startPostgres()));
  afterAll(async () => {
    await postgres.close();
    folder.remove();
  });

  const urlOf = (name: string, user = 'postgres', port = postgres.port) =>
    `postgresql://${user}@127.0.0.1:${port}/${name}`;
  async function newDatabase(name: string, setUp = '') {
    await postgres.query(`CREATE DATABASE ${name}`);
    await postgres.query(setUp, [], name);
    return urlOf(name);
  }
  /** Goes through Prisma, the hand-written SQL and the queue. */
  async function works(DATABASE_URL: string) {
    const hub = await startWatchedHub([], { DATABASE_URL });
    await hub.servesNewFigures();
    expect(await hub.admin.createToken({ role: 'reader' })).toHaveProperty('token');
    return hub;
  }
  const schemasOf = (database: string) =>
    postgres.query("SELECT schemaname FROM pg_tables WHERE tablename = 'clusters'", [], database);

  it("works in a role's own schema, once the role may create the queue's", async () => {
    await newDatabase('own', 'CREATE ROLE "Fleet-1" LOGIN; CREATE SCHEMA AUTHORIZATION "Fleet-1"');
    const DATABASE_URL = urlOf('own', 'Fleet-1');
    expect(await failedStart({ DATABASE_URL })).toContain('grant the role CREATE on the database');
    await postgres.query('GRANT CREATE ON DATABASE own TO "Fleet-1"');
    await works(DATABASE_URL);
    expect(await schemasOf('own')).toEqual([{ schemaname: 'Fleet-1' }]);
  });

  it('obeys ?options= in the URL', async () => {
    const url = await newDatabase('options', 'CREATE SCHEMA fleet');
    await works(`${url}?options=-c%20search_path%3Dfleet%20-c%20statement_timeout%3D60s`);
    expect(await schemasOf('options')).toEqual([{ schemaname: 'fleet' }]);
  });

  it.each([
    ['absent', 'database "absent" does not exist'],
    ['postgres?options=-csearch_path%3Dabsent', 'search_path names no schema'],
    ['postgres?sslmode=verify-full&sslrootcert=absent.crt', 'absent.crt'],
  ])('does not wait for /%s, and gives the cause without the password', async (path, cause) => {
    const line = await failedStart({ DATABASE_URL: urlOf(path, 'postgres:hush') });
    expect(line).toContain(cause);
    expect(line).not.toContain('hush');
  });

  it.skipIf(lacks('PgBouncer', 'pgbouncer'))('works through PgBouncer in session mode', async () => {
    await newDatabase('pooled');
    const port = await freePort();
    const file = join(folder.path, 'pgbouncer.ini');
    const settings = `[databases]
pooled = host=127.0.0.1 port=${postgres.port} user=postgres
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = ${port}
unix_socket_dir =
auth_type = any
pool_mode = session
${process.getuid?.() === 0 ? 'user = nobody' : ''}
`;
    writeFileSync(file, settings);
    const bouncer = await new Service(program('pgbouncer'), [file], ({ output }) =>
      output.includes('process up'),
    ).start();
    onTestFinished(async () => void (await bouncer.stop()));
    await works(urlOf('pooled', 'postgres', port));
  });

  it('trusts the CA in sslrootcert, and no private CA without it', async () => {
    const url = await newDatabase('tls');
    const ca = newCertificate(folder.path, 'ca');
    const { key } = newCertificate(postgres.dataDir, 'server', ca, 'DNS:localhost');
    const { uid, gid } = statSync(postgres.dataDir);
    chownSync(key, uid, gid);
    chmodSync(key, 0o600);
    await postgres.query('ALTER SYSTEM SET ssl = on');
    await postgres.query('SELECT pg_reload_conf()');
    await expect.poll(() => postgres.query('SHOW ssl')).toEqual([{ ssl: 'on' }]);

    const verified = `${url.replace('127.0.0.1', 'localhost')}?sslmode=verify-full`;
    expect(await failedStart({ DATABASE_URL: verified })).toContain('certificate');
    await works(`${verified}&sslrootcert=${ca.cert}`);
  });

  it('shows in its probe, metrics and log that Postgres has turned read-only, and writes again afterwards', async () => {
    const hub = await works(await newDatabase('frozen'));
    async function setReadOnly(value: string) {
      await postgres.query(`ALTER SYSTEM SET default_transaction_read_only = ${value}`);
      await postgres.query('SELECT pg_reload_conf()');
    }
    await setReadOnly('on');
    try {
      await expect.poll(hub.checks).toMatchObject({ database: 'ok', writes: 'failing' });
      expect(await hub.metric('fleetgauge_database_writable')).toBe(0);
      await expect(hub.push()).rejects.toMatchObject({ status: 503 });
      await expect.poll(() => hub.service.output).toMatch(/"check":"writes".*read-only transaction/);
    } finally {
      await setReadOnly('off');
    }
    await expect.poll(hub.checks).toMatchObject({ writes: 'ok' });
    await hub.servesNewFigures();
  });

  it('waits, alive and not ready, until Postgres is there', async () => {
    const DATABASE_URL = (await newDatabase('late')).replace('postgres@', 'postgres:hush@');
    await postgres.service.stop('SIGINT');
    const port = await freePort();
    const status = async (path: string) => (await call(`http://127.0.0.1:${port}${path}`)).status;
    const hub = await new Service(
      process.execPath,
      [BINARY, 'hub', '--port', String(port)],
      async () => (await status('/livez')) === 200,
      { env: cleanEnvironment({ DATABASE_URL, FLEETGAUGE_ADMIN_TOKEN: ADMIN_TOKEN }) },
    ).start();
    onTestFinished(async () => void (await hub.stop()));
    expect([await status('/readyz'), await status('/v1/clusters')]).toEqual([503, 503]);
    expect(hub.output).toMatch(/ECONNREFUSED.*waiting for the database/);
    expect(hub.output).not.toContain('hush');
    expect([await hub.stop('SIGTERM'), hub.output]).toEqual([0, expect.stringContaining('SIGTERM')]);

    await hub.start();
    await postgres.service.start();
    await expect.poll(() => status('/readyz')).toBe(200);
    expect(await status('/v1/clusters')).toBe(200);
  });
});
