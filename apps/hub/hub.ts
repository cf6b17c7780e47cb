import 'reflect-metadata';
import type { Server } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { SummaryQueue } from '#queue/summary-queue.js';
import { isOutage } from '#store/errors.js';
import { Store } from '#store/store.js';
import { keptAdminToken } from './auth/admin-token.js';
import { serveWhileStarting } from './health/starting-server.js';
import { createServer } from './http/server.js';
import { HubModule } from './hub.module.js';
import { listening } from './listening.js';
import type { Log } from './log.js';
import type { HubSettings } from './settings.js';

/** How long requests that are under way get to finish at shutdown. */
const DRAIN_MS = 5000;
const RETRY_MS = 1000;
const LOOPBACK: Record<string, string> = { '0.0.0.0': '127.0.0.1', '::': '127.0.0.1' };

export interface RunningHub {
  /** Where this machine reaches it. */
  url: string;
  adminToken: string;
  /** Set if the token is kept in the data folder. */
  adminTokenFile?: string;
  stop(): Promise<void>;
}

/**
 * Migrates, loads the fleet, and listens. While Postgres is away it waits, alive and not ready. Any other failure is
 * thrown as one clear line, with nothing left open.
 */
export async function startHub(settings: HubSettings, log: Log): Promise<RunningHub> {
  let freePort: (() => void) | undefined;
  let lastCause: string | undefined;
  for (;;) {
    try {
      return await tryToStart(settings, log, () => freePort?.());
    } catch (error) {
      if (!settings.databaseUrl || !isOutage(error)) {
        freePort?.();
        throw error;
      }
      const { message } = error as Error;
      if (message !== lastCause) log.logger.warn({ error: message }, 'waiting for the database');
      lastCause = message;
      freePort ??= await listening(settings, (host) => serveWhileStarting({ ...settings, host }));
      await sleep(RETRY_MS);
    }
  }
}

async function tryToStart(settings: HubSettings, log: Log, freePort: () => void): Promise<RunningHub> {
  const { databaseUrl, redisUrl, dataDir } = settings;
  const closers: (() => Promise<void>)[] = [];
  async function stop(): Promise<void> {
    for (const close of closers.splice(0).reverse()) await close();
  }

  try {
    const store = await Store.open(databaseUrl ? { databaseUrl } : { dataDir });
    closers.push(() => store.close());
    if (settings.role !== 'worker') await store.warmUp();

    const adminTokenFile = settings.adminToken ? undefined : join(dataDir, 'admin-token');
    const adminToken = settings.adminToken ?? (await keptAdminToken(adminTokenFile!));

    const location = redisUrl ? { redisUrl } : { pool: store.engine.queuePool() };
    const queue = await SummaryQueue.open(location, (message) => log.logger.warn(message));
    closers.push(() => queue.close());

    const app = await createServer(
      HubModule.with({ ...settings, adminToken }, store, queue, log),
      settings,
      log,
    );
    closers.push(() => drain(app));

    await app.init();
    freePort();
    await listening(settings, (host) => app.listen(settings.port, host));
    const url = urlOf(app, settings);
    log.logger.info({ url, role: settings.role }, 'hub started');
    return { url, adminToken, adminTokenFile, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

function urlOf(app: NestFastifyApplication, { host, tls }: HubSettings): string {
  const reachable = LOOPBACK[host] ?? host;
  const bound = (app.getHttpServer().address() as AddressInfo).port;
  return `${tls ? 'https' : 'http'}://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${bound}`;
}

async function drain(app: NestFastifyApplication): Promise<void> {
  const server: Server = app.getHttpServer();
  const deadline = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
  await app.close();
  clearTimeout(deadline);
}
