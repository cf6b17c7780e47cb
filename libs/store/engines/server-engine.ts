import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { guarded } from '../errors.js';
import { CHANNEL, type Engine } from './engine.js';
import { WriteFailures } from './write-failures.js';

const RECONNECT_MS = 1000;
const PING_MS = 5000;

const LIMITS: pg.PoolConfig = {
  application_name: 'fleetgauge',
  connectionTimeoutMillis: 5000,
  // Enforced by the client, which is the only side that can tell when the connection itself hangs.
  query_timeout: 10_000,
  keepAlive: true,
  keepAliveInitialDelayMillis: 10_000,
};

/** Frees the locks of a process that is frozen in the middle of a transaction. */
const SESSION_SETTINGS = "SET idle_in_transaction_session_timeout = '10s'";

export async function serverEngine(connectionString: string): Promise<Engine> {
  const writeFailures = new WriteFailures();
  const pools: pg.Pool[] = [];
  let listener: pg.Client | undefined;
  let closed = false;

  function openPool(max: number, settings: string): pg.Pool {
    // Settings go as statements. PgBouncer refuses them as start-up parameters, and a URL's ?options= replaces those.
    const pool = new pg.Pool({
      connectionString,
      ...LIMITS,
      max,
      // eslint-disable-next-line @typescript-eslint/no-misused-promises -- pg awaits it, though its types say void
      onConnect: (client) => client.query(settings),
    });
    writeFailures.watch(pool);
    // A lost connection also fails the query that next uses it, which is where it is reported.
    pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
    pools.push(pool);
    return pool;
  }

  async function listen(wake: () => void): Promise<void> {
    if (closed) return;
    const client = (listener = new pg.Client({ connectionString, ...LIMITS }));
    client.on('notification', wake).on('error', () => void client.end());
    client.once('end', () => setTimeout(() => void listen(wake), RECONNECT_MS).unref());
    try {
      await client.connect();
      // Repeating LISTEN is harmless, and its timeout reveals a connection that hangs.
      while (!closed) {
        await client.query(`LISTEN ${CHANNEL}`);
        await sleep(PING_MS, undefined, { ref: false });
      }
    } catch {
      await client.end();
    }
  }

  const pool = openPool(10, SESSION_SETTINGS);
  const schema = await currentSchema(pool).catch(async (error: unknown) => {
    await pool.end();
    throw error;
  });
  return {
    pool,
    schema,
    writeFailures,
    prepares: true,
    queuePool: () => openPool(6, `${SESSION_SETTINGS}; SET search_path = bullmq`),
    listen: (wake) => void listen(wake),
    async close() {
      closed = true;
      await Promise.all([listener?.end(), ...pools.map((pool) => pool.end())]);
    },
  };
}

async function currentSchema(pool: pg.Pool): Promise<string> {
  const { rows } = await guarded(pool.query<{ schema: string | null }>('SELECT current_schema() AS schema'));
  const schema = rows[0]?.schema;
  if (!schema)
    throw new Error("the database role's search_path names no schema that exists and that it may use");
  return schema;
}
