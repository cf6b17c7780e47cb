import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { FleetgaugeClient } from '#client/client.js';
import { startPostgres, startRedis } from './databases.js';
import { REPOSITORY } from './programs.js';
import { freePort, scratchFolder, Service } from './service.js';

/** TEST_BINARY names another build's main.js, to compare two builds in the benchmarks. */
export const BINARY = process.env.TEST_BINARY ?? join(REPOSITORY, 'dist/apps/cli/main.js');
export const ADMIN_TOKEN = 'admin-token-for-tests-only';

/** Made only if a hub writes there. */
const home = join(REPOSITORY, 'node_modules/.cache/test-homes', randomUUID());

/** This process's environment, without the variables that would steer fleetgauge, and away from the user's files. */
export function cleanEnvironment(variables: Record<string, string | undefined> = {}) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(FLEETGAUGE_|KUBE|DATABASE_URL$|REDIS_URL$)/.test(name),
  );
  return {
    ...Object.fromEntries(inherited),
    XDG_DATA_HOME: home,
    XDG_STATE_HOME: home,
    ...variables,
  };
}

/** One `fleetgauge hub` process. */
export async function startHubProcess(
  args: string[],
  variables: Record<string, string | undefined> = {},
  binary = BINARY,
) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const service = await new Service(
    process.execPath,
    [binary, 'hub', '--port', String(port), ...args],
    async () => (await fetch(`${url}/readyz`)).ok,
    { env: cleanEnvironment({ FLEETGAUGE_ADMIN_TOKEN: ADMIN_TOKEN, ...variables }) },
  ).start();
  return { url, port, service, admin: new FleetgaugeClient({ hub: url, token: ADMIN_TOKEN }) };
}

/** A hub on PGlite, in a folder of its own. */
export async function startEmbeddedHub(args: string[] = [], { variables = {} } = {}) {
  const folder = scratchFolder('hub');
  const hub = await startHubProcess(['--data-dir', folder.path, ...args], variables);
  return {
    ...hub,
    dataDir: folder.path,
    services: [hub.service],
    async close() {
      await hub.service.stop();
      folder.remove();
    },
  };
}

/** A hub on Postgres and Redis, with api and worker processes. `url` and `admin` are the first api's. */
export async function startServerHub(
  args: string[] = [],
  { apiCount = 1, workerCount = 1, variables = {} } = {},
) {
  const [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
  const start = (role: string, length: number) =>
    Promise.all(
      Array.from({ length }, () =>
        startHubProcess(['--role', role, ...args], {
          DATABASE_URL: postgres.url,
          REDIS_URL: redis.url,
          ...variables,
        }),
      ),
    );
  const [apis, workers] = await Promise.all([start('api', apiCount), start('worker', workerCount)]);
  const services = [...apis, ...workers].map(({ service }) => service);
  return {
    ...apis[0]!,
    apis,
    workers,
    postgres,
    redis,
    services,
    async close() {
      await Promise.all(services.map((service) => service.stop()));
      await Promise.all([postgres.close(), redis.close()]);
    },
  };
}

export type TestHub = Awaited<ReturnType<typeof startEmbeddedHub | typeof startServerHub>>;
