import {
  createPostgresBackend,
  type PgPool,
  type Processor,
  Queue,
  type QueueOptions,
  runMigrations,
  Worker,
  type WorkerOptions,
} from 'bullmq';
import { Redis } from 'ioredis';

/** Where BullMQ keeps its jobs. */
export interface Backend {
  queue<Data>(name: string, options: Omit<QueueOptions, 'connection'>): Queue<Data>;
  worker<Data>(
    name: string,
    processor: Processor<Data>,
    options: Omit<WorkerOptions, 'connection'>,
  ): Worker<Data>;
  isConnected(): boolean;
  close(): void;
}

export async function postgresBackend(connection: PgPool): Promise<Backend> {
  const client = await connection.connect();
  try {
    await runMigrations(client);
  } finally {
    client.release();
  }
  // The classes differ between back ends only in members that are not used here.
  return {
    queue: (name, options) => new Queue(name, { ...options, connection }, createPostgresBackend) as never,
    worker: (name, processor, options) =>
      new Worker(name, processor, { ...options, connection }, createPostgresBackend) as never,
    isConnected: () => true,
    close: () => {},
  };
}

export function redisBackend(url: string, warn: (message: string) => void): Backend {
  const retryStrategy = (attempt: number): number => Math.min(attempt * 100, 1000);
  // Without these options, adding a job waits for as long as Redis is down.
  const producer = new Redis(url, {
    retryStrategy,
    enableOfflineQueue: false,
    commandTimeout: 2000,
    socketTimeout: 5000,
  });
  const connections = [producer];
  producer.on('error', () => {});
  producer.on('ready', () => {
    producer.info('memory').then(
      (info) => {
        const policy = /maxmemory_policy:(\S+)/.exec(info)?.[1];
        if (policy && policy !== 'noeviction')
          warn(`Redis has maxmemory-policy ${policy}; BullMQ needs noeviction`);
      },
      () => {},
    );
  });
  return {
    queue: (name, options) =>
      new Queue(name, { ...options, connection: producer, skipVersionCheck: true }) as never,
    worker(name, processor, options) {
      // A connection that hangs is dropped and made again. A worker waits for jobs at most 10 s at a time.
      const connection = new Redis(url, { retryStrategy, maxRetriesPerRequest: null, socketTimeout: 12_000 });
      connection.on('error', () => {});
      connections.push(connection);
      return new Worker(name, processor, { ...options, connection, skipVersionCheck: true });
    },
    isConnected: () => producer.status === 'ready',
    close: () => connections.forEach((connection) => connection.disconnect()),
  };
}
