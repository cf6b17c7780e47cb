import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { CHANNEL, type Engine } from './engine.js';

const RECONNECT_MS = 1000;
const PING_MS = 5000;

const LIMITS: pg.PoolConfig = {
  application_name: 'fleetgauge',
  connectionTimeoutMillis: 5000,
  // Enforced by the client, which is the only side that can tell when the connection itself hangs.
  query_timeout: 10_000,
  // Frees the locks of a process that is frozen in the middle of a transaction.
  idle_in_transaction_session_timeout: 10_000,
  keepAlive: true,
  keepAliveInitialDelayMillis: 10_000,
};

export function serverEngine(connectionString: string): Engine {
  const pools: pg.Pool[] = [];
  let listener: pg.Client | undefined;
  let closed = false;

  function openPool(config: pg.PoolConfig): pg.Pool {
    const pool = new pg.Pool({ connectionString, ...LIMITS, ...config });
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
      // Saying it again is harmless, and is how a connection that hangs comes to light.
      while (!closed) {
        await client.query(`LISTEN ${CHANNEL}`);
        await sleep(PING_MS, undefined, { ref: false });
      }
    } catch {
      await client.end();
    }
  }

  return {
    pool: openPool({ max: 10 }),
    prepares: true,
    queuePool: () => openPool({ max: 6, options: '-c search_path=bullmq' }),
    listen: (wake) => void listen(wake),
    async close() {
      closed = true;
      await Promise.all([listener?.end(), ...pools.map((pool) => pool.end())]);
    },
  };
}
