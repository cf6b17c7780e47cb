import { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, rename, rm, statfs } from 'node:fs/promises';
import { join } from 'node:path';
import { Duplex } from 'node:stream';
import { PGlite } from '@electric-sql/pglite';
import pg from 'pg';
import { CHANNEL, type Engine, type QueuePool } from './engine.js';
import { lockFolder } from './folder-lock.js';
import { WriteFailures } from './write-failures.js';

const SETTINGS = ['-c', 'shared_buffers=32MB', '-c', 'max_wal_size=64MB', '-c', 'min_wal_size=32MB'];
/** The first fields of an error message of that severity. No row can hold these bytes, since text has no NUL. */
const PANIC = 'SPANIC\0VPANIC\0';
const TERMINATE = 'X'.charCodeAt(0);

export async function embeddedEngine(dataDir: string): Promise<Engine> {
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  const unlock = await lockFolder(dataDir);
  const database = await openDatabase(join(dataDir, 'postgres')).catch(async (cause: unknown) => {
    // PGlite's errors name no cause, and a full disk is the usual one.
    const { bavail, bsize } = await statfs(dataDir);
    const free = `its disk has ${Math.floor((bavail * bsize) / 2 ** 20)} MiB free`;
    const detail = cause instanceof Error ? cause.message : JSON.stringify(cause);
    throw new Error(`cannot open the embedded database in ${dataDir} (${free}): ${detail}`, { cause });
  });
  await database.exec('SET search_path = public, bullmq');

  // PGlite is one session, so everything shares one connection, which the pool hands out in turn.
  const pool = new pg.Pool({
    user: 'postgres',
    max: 1,
    idleTimeoutMillis: 0,
    ssl: false,
    stream: () => socketTo(database),
  });
  const writeFailures = new WriteFailures();
  writeFailures.watch(pool);
  const notifications = new EventEmitter().setMaxListeners(0);
  pool.on('connect', (client) =>
    client.on('notification', (message) => notifications.emit('message', message)),
  );

  return {
    pool,
    schema: 'public',
    writeFailures,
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
      const onRawData = (data: Uint8Array): void => {
        const chunk = Buffer.from(data);
        exitOnPanic(chunk);
        answer.push(chunk);
      };
      database.execProtocolRawStream(message, { onRawData }).then(() => {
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

/**
 * A server stops at a PANIC, such as a failed write to its log. PGlite goes on, and its next statement spins for ever
 * on this thread, where no signal handler can run. So the process ends here, and the next start replays the log.
 */
function exitOnPanic(answer: Buffer): void {
  const start = answer.indexOf(PANIC);
  if (start < 0) return;
  const message = answer
    .toString('utf8', start)
    .split('\0')
    .find((field) => field.startsWith('M'));
  console.error(`fleetgauge: the embedded database has stopped: ${message?.slice(1)}`);
  process.exit(1);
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
