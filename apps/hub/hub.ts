import 'reflect-metadata';
import type { Server } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { join } from 'node:path';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import type { Logger } from 'pino';
import { SummaryQueue } from '#queue/summary-queue.js';
import { Store } from '#store/store.js';
import { keptAdminToken } from './auth/admin-token.js';
import { createServer } from './http/server.js';
import { HubModule } from './hub.module.js';
import { Log } from './log.js';
import type { HubSettings } from './settings.js';

/** How long requests that are under way get to finish at shutdown. */
const DRAIN_MS = 5000;
const LOOPBACK: Record<string, string> = { '0.0.0.0': '127.0.0.1', '::': '::1' };

export interface RunningHub {
  /** Where this machine reaches it. */
  url: string;
  adminToken: string;
  /** Set if the token is kept in the data folder. */
  adminTokenFile?: string;
  logger: Logger;
  stop(): Promise<void>;
}

/** Migrates, loads the fleet, and listens. A failure is thrown as one clear line, with nothing left open. */
export async function startHub(settings: HubSettings): Promise<RunningHub> {
  const { databaseUrl, redisUrl, dataDir } = settings;
  const log = new Log(settings.logLevel);
  const closers: (() => Promise<void>)[] = [];
  async function stop(): Promise<void> {
    for (const close of closers.splice(0).reverse()) await close();
  }

  try {
    const store = await Store.open(databaseUrl ? { databaseUrl } : { dataDir });
    closers.push(() => store.close());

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

    const url = await listen(app, settings);
    log.logger.info({ url, role: settings.role }, 'hub started');
    return { url, adminToken, adminTokenFile, logger: log.logger, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function listen(app: NestFastifyApplication, { host, port, tls }: HubSettings): Promise<string> {
  await app.init();
  try {
    await app.listen(port, host);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const reason = code === 'EADDRINUSE' ? 'the port is in use; choose another with --port' : message;
    throw new Error(`cannot listen on ${host}:${port}: ${reason}`, { cause: error });
  }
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
