import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startPostgres, startRedis } from '../support/databases.js';
import { startHubProcess } from '../support/hub.js';
import { REPOSITORY } from '../support/programs.js';
import { scratchFolder } from '../support/service.js';
import { shiftedClock } from '../support/shifted-clock.js';
import { startRelay } from '../support/relay.js';

export const STALE_AFTER_MS = 15_000;

/** Safeguards that can be taken out of a copy of the build, to show that the checker notices. */
export const SAFEGUARDS = {
  'sequence-guard': ['libs/domain/snapshot/inbox.js', 'sequence >= agent.sequence', 'false'],
  sweep: ['apps/hub/summaries/sweep.js', 'this.queue.add(due)', 'due'],
} as const;

export type Safeguard = keyof typeof SAFEGUARDS;

function buildWithout(safeguard: Safeguard, folder: string) {
  for (const part of ['dist', 'prisma', 'package.json'])
    cpSync(join(REPOSITORY, part), join(folder, part), { recursive: true });
  symlinkSync(join(REPOSITORY, 'node_modules'), join(folder, 'node_modules'));
  const [file, code, replacement] = SAFEGUARDS[safeguard];
  const source = readFileSync(join(folder, 'dist', file), 'utf8');
  if (!source.includes(code)) throw new Error(`${file} no longer has "${code}"`);
  writeFileSync(join(folder, 'dist', file), source.replace(code, replacement));
  return join(folder, 'dist/apps/cli/main.js');
}

/** Two api and two worker processes, which reach real Postgres and Redis through links that can fail. */
export async function startRig(without?: Safeguard) {
  const folder = scratchFolder('faults');
  const binary = without && buildWithout(without, folder.path);
  const [postgres, redis, standby] = await Promise.all([startPostgres(), startRedis(), startRedis()]);
  await standby.call('replicaof', '127.0.0.1', redis.port);
  const links = { postgres: await startRelay(postgres.port), redis: await startRelay(redis.port) };
  const clock = shiftedClock();
  const variables = {
    ...clock.variables,
    DATABASE_URL: postgres.url.replace(`:${postgres.port}`, `:${links.postgres.port}`),
    REDIS_URL: `redis://127.0.0.1:${links.redis.port}`,
  };
  const start = (role: string) =>
    startHubProcess(['--role', role, '--stale-after', `${STALE_AFTER_MS}ms`], variables, binary);
  const processes = await Promise.all(['api', 'api', 'worker', 'worker'].map(start));
  const { admin } = processes[0]!;
  const { name: cluster } = await admin.putCluster('staller');
  const { token } = await admin.createToken({ role: 'agent', cluster });
  return {
    /** A cluster whose agent never finishes an upload. */
    staller: { cluster, token },
    postgres,
    /** The primary. A switchover swaps it with the standby. */
    redis,
    standby,
    links,
    clock,
    processes,
    apis: processes.slice(0, 2),
    async close() {
      await Promise.all(processes.map(({ service }) => service.stop()));
      links.postgres.close();
      links.redis.close();
      await Promise.all([postgres.close(), redis.close(), standby.close()]);
      clock.close();
      folder.remove();
    },
  };
}

export type Rig = Awaited<ReturnType<typeof startRig>>;
