import { once } from 'node:events';
import { isIP } from 'node:net';
import { Queue, Worker } from 'bullmq';
import { Redis, type RedisOptions } from 'ioredis';
import type { Backend } from './backend.js';

const FIRST_CONNECTION_MS = 2000;
/** In different hash slots, like BullMQ's own keys, so a Redis in cluster mode refuses both alike. */
const PROBE_KEYS = { 'bull:fleetgauge-summaries:probe-a': 1, 'bull:fleetgauge-summaries:probe-b': 1 };
const CLUSTER_MODE = /CROSSSLOT|CLUSTERDOWN|MOVED|cluster mode/;

/** Throws if Redis is in cluster mode. Any other failure may pass, so the hub starts and keeps trying. */
export async function redisBackend(url: string, warn: (message: string) => void): Promise<Backend> {
  const connections: Redis[] = [];
  function connect(options: RedisOptions): Redis {
    const connection = new Redis(url, { ...sharedOptions(url), ...options }).on('error', () => {});
    connections.push(connection);
    return connection;
  }

  // Without these options, adding a job waits for as long as Redis is down.
  const producer = connect({ enableOfflineQueue: false, commandTimeout: 2000, socketTimeout: 5000 });
  let connectionError: string | undefined;
  let writeError: string | undefined;
  producer.on('error', (error) => (connectionError = describe(error)));
  producer.on('ready', () => {
    connectionError = undefined;
    warnOfEviction(producer, warn).catch(() => {});
  });

  const backend: Backend = {
    queue: (name, options) =>
      new Queue(name, { ...options, connection: producer, skipVersionCheck: true }) as never,
    worker(name, processor, options) {
      // A connection that hangs is dropped and made again. A worker waits for jobs at most 10 s at a time.
      const connection = connect({ maxRetriesPerRequest: null, socketTimeout: 12_000 });
      return new Worker(name, processor, { ...options, connection, skipVersionCheck: true });
    },
    failure: () =>
      producer.status === 'ready' ? writeError : (connectionError ?? writeError ?? 'Redis is not connected'),
    async probe() {
      if (producer.status === 'ready')
        writeError = await producer.mset(PROBE_KEYS).then(() => undefined, describe);
    },
    close: () => connections.forEach((connection) => connection.disconnect()),
  };

  await once(producer, 'ready', { signal: AbortSignal.timeout(FIRST_CONNECTION_MS) }).catch(() => {});
  const early = connectionError;
  await backend.probe();
  const refusal = [early, backend.failure()].find((failure) => failure && CLUSTER_MODE.test(failure));
  if (refusal) {
    backend.close();
    throw new Error(
      `REDIS_URL names a Redis in cluster mode, which is not supported: use a standalone one, or unset it to queue in Postgres (${refusal})`,
    );
  }
  return backend;
}

function sharedOptions(url: string): RedisOptions {
  const { protocol, hostname } = new URL(url);
  const isName = !hostname.startsWith('[') && !isIP(hostname);
  return {
    retryStrategy: (attempt) => Math.min(attempt * 100, 1000),
    // After a switchover, open connections still lead to the demoted primary. New ones reach its successor.
    reconnectOnError: ({ message }) => /READONLY|UNBLOCKED/.test(message),
    // Node sends no SNI unless it is told to, and hosted services route by it.
    ...(protocol === 'rediss:' && isName && { tls: { servername: hostname } }),
  };
}

/** A name with several addresses fails with an AggregateError, which has a code and no message. */
function describe({ message, code }: NodeJS.ErrnoException): string {
  return `Redis: ${message || code}`;
}

async function warnOfEviction(redis: Redis, warn: (message: string) => void): Promise<void> {
  const policy = /maxmemory_policy:(\S+)/.exec(await redis.info('memory'))?.[1];
  if (policy && policy !== 'noeviction')
    warn(`Redis has maxmemory-policy ${policy}; BullMQ needs noeviction`);
}
