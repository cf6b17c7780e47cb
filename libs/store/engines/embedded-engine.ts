import { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Duplex } from 'node:stream';
import { PGlite } from '@electric-sql/pglite';
import pg from 'pg';
import { CHANNEL, type Engine, type QueuePool } from './engine.js';
import { lockFolder } from './folder-lock.js';

const SETTINGS = ['-c', 'shared_buffers=32MB', '-c', 'max_wal_size=64MB', '-c', 'min_wal_size=32MB'];
const TERMINATE = 'X'.charCodeAt(0);

export async function embeddedEngine(dataDir: string): Promise<Engine> {
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  const unlock = await lockFolder(dataDir);
  const database = await openDatabase(join(dataDir, 'postgres'));
  await database.exec('SET search_path = public, bullmq');

  // PGlite is one session, so everything shares one connection, which the pool hands out in turn.
  const pool = new pg.Pool({
    user: 'postgres',
    max: 1,
    idleTimeoutMillis: 0,
    ssl: false,
    stream: () => socketTo(database),
  });
  const notifications = new EventEmitter().setMaxListeners(0);
  pool.on('connect', (client) =>
    client.on('notification', (message) => notifications.emit('message', message)),
  );

  return {
    pool,
    prepares: false,
    queuePool: () => sharedPool(pool, notifications),
    async listen(wake) {
      notifications.on('message', ({ channel }: pg.Notification) => channel === CHANNEL && wake());
      await pool.query(`LISTEN ${CHANNEL}`);
    },
    async maintain() {
      await pool.query('VACUUM (ANALYZE)');
      await pool.query('CHECKPOINT');
    },
    async close() {
      await pool.end();
      await database.close();
      await unlock();
    },
  };
}

async function openDatabase(folder: string): Promise<PGlite> {
  const startParams = [...PGlite.defaultStartParams, ...SETTINGS];
  if (!existsSync(folder)) {
    // Made aside and moved into place, so that a kill during the first start leaves no half-made database.
    const draft = `${folder}.new`;
    await rm(draft, { recursive: true, force: true });
    await (await PGlite.create(draft, { startParams })).close();
    await rename(draft, folder);
  }
  return PGlite.create(folder, { startParams });
}

/** Speaks the Postgres wire protocol to PGlite, standing in for the socket of a pg client. */
function socketTo(database: PGlite): Duplex {
  const socket = new Duplex({
    read() {},
    writev(chunks, done) {
      const message = Buffer.concat(chunks.map(({ chunk }) => chunk as Buffer));
      if (message[0] === TERMINATE) return done();
      const answer: Buffer[] = [];
      database
        .execProtocolRawStream(message, { onRawData: (data) => answer.push(Buffer.from(data)) })
        .then(() => {
          // PGlite runs on this thread. Yielding between statements lets HTTP requests in.
          setImmediate(() => socket.push(Buffer.concat(answer)));
          done();
        }, done);
    },
    final(done) {
      socket.destroy();
      done();
    },
  });
  const ignore = (): void => {};
  const connect = (): void => void setImmediate(() => socket.emit('connect'));
  return Object.assign(socket, {
    connect,
    setNoDelay: ignore,
    setKeepAlive: ignore,
    ref: ignore,
    unref: ignore,
  });
}

/** BullMQ keeps a client checked out to listen on. These clients borrow the connection one statement at a time. */
function sharedPool(pool: pg.Pool, notifications: EventEmitter): QueuePool {
  const query = pool.query.bind(pool);
  function connect(): Promise<EventEmitter> {
    const client = new EventEmitter();
    const forward = (message: pg.Notification): boolean => client.emit('notification', message);
    notifications.on('message', forward);
    return Promise.resolve(
      Object.assign(client, { query, release: () => notifications.off('message', forward) }),
    );
  }
  return Object.assign(new EventEmitter(), {
    query,
    connect,
    end: () => Promise.resolve(),
  }) as unknown as QueuePool;
}
