import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { type AddressInfo, connect } from 'node:net';
import { createServer, type TLSSocket } from 'node:tls';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { newCertificate } from '../deploy/certificates.js';
import { startRelay } from '../support/relay.js';
import { startPostgres, startRedis } from '../support/databases.js';
import { lacks } from '../support/programs.js';
import { freePort, scratchFolder } from '../support/service.js';
import { failedStart, startWatchedHub } from './watched-hub.js';

describe.skipIf(lacks('Redis set-ups', 'initdb', 'redis-server', 'openssl'))('a hub on Redis', () => {
  const folder = scratchFolder('redis');
  let postgres: Awaited<ReturnType<typeof startPostgres>>;
  beforeAll(async () => void (postgres = await startPostgres()));
  afterAll(async () => {
    await postgres.close();
    folder.remove();
  });

  async function newRedis(...args: string[]) {
    const redis = await startRedis(args);
    onTestFinished(redis.close);
    return redis;
  }
  const hubOn = (REDIS_URL: string, variables = {}) =>
    startWatchedHub(['--stale-after', '3s'], { DATABASE_URL: postgres.url, REDIS_URL, ...variables });

  it('says so while its Redis is a replica, and follows the address to the new primary', async () => {
    const [demoted, promoted] = [await newRedis(), await newRedis()];
    const link = await startRelay(demoted.port);
    onTestFinished(link.close);
    const hub = await hubOn(`redis://127.0.0.1:${link.port}`);
    await hub.servesNewFigures();

    await demoted.call('replicaof', '127.0.0.1', promoted.port);
    await expect.poll(hub.checks).toMatchObject({ queue: 'failing' });
    await expect.poll(() => hub.service.output).toContain('READONLY');

    link.redirect(promoted.port);
    await hub.servesNewFigures();
    await expect.poll(hub.checks).toMatchObject({ queue: 'ok', summaries: 'ok' });
    expect(hub.service.output.split('\n').length).toBeLessThan(30);
  });

  it('shows in its probe and metrics that a full Redis stops the work, and catches up afterwards', async () => {
    const redis = await newRedis();
    const hub = await hubOn(redis.url);
    await redis.call('config', 'set', 'maxmemory', '1');
    await expect.poll(() => hub.service.output).toContain('OOM command not allowed');
    // Each push moves the inbox's time, which must not hide the wait.
    await expect
      .poll(() => hub.push().then(hub.checks))
      .toMatchObject({ queue: 'failing', summaries: 'failing' });
    expect(await hub.metric('fleetgauge_backlog_age_seconds')).toBeGreaterThan(3);
    await expect.poll(() => hub.metric('fleetgauge_queue_up')).toBe(0);

    await redis.call('config', 'set', 'maxmemory', '0');
    await expect.poll(hub.checks).toMatchObject({ queue: 'ok', summaries: 'ok' });
    expect(await hub.metric('fleetgauge_backlog_age_seconds')).toBe(0);
  });

  it('says so when Redis refuses writes because it cannot save to its disk', async () => {
    const redis = await newRedis('--save', '3600 1');
    const hub = await hubOn(redis.url);
    rmSync(redis.dataDir, { recursive: true });
    await redis.call('bgsave');
    await expect.poll(() => hub.service.output).toMatch(/"check":"queue".*MISCONF/);
    expect(await hub.checks()).toMatchObject({ queue: 'failing' });
  });

  it("logs Redis's own error for a wrong password, without the password", async () => {
    const redis = await newRedis('--requirepass', 'right');
    const hub = await hubOn(`redis://:hush@127.0.0.1:${redis.port}`);
    expect(hub.service.output).toContain('WRONGPASS');
    expect(hub.service.output).not.toContain('hush');
    expect(await hub.checks()).toMatchObject({ queue: 'failing' });
  });

  it.each(['', '/2'])('refuses cluster mode at start, with the path "%s"', async (path) => {
    const redis = await newRedis('--cluster-enabled', 'yes', '--cluster-port', String(await freePort()));
    await redis.call('cluster', 'addslotsrange', 0, 16_383);
    expect(await failedStart({ DATABASE_URL: postgres.url, REDIS_URL: redis.url + path })).toContain(
      'in cluster mode, which is not supported',
    );
  });

  it('reaches Redis through a TLS proxy that routes by SNI', async () => {
    const redis = await newRedis();
    const ca = newCertificate(folder.path, 'ca');
    const { cert, key } = newCertificate(folder.path, 'proxy', ca, 'DNS:localhost');
    const proxy = createServer({ cert: readFileSync(cert), key: readFileSync(key) }, (client: TLSSocket) => {
      if (client.servername !== 'localhost') return void client.destroy();
      const upstream = connect(redis.port, '127.0.0.1');
      client
        .on('error', () => {})
        .pipe(upstream.on('error', () => {}))
        .pipe(client);
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void proxy.close());
    const { port } = proxy.address() as AddressInfo;
    const hub = await hubOn(`rediss://localhost:${port}`, { NODE_EXTRA_CA_CERTS: ca.cert });
    await hub.servesNewFigures();
  });
});
