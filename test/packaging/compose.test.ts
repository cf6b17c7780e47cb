import { describe, expect, onTestFinished, test } from 'vitest';
import { FleetgaugeClient } from '#client/client.js';
import { run } from '../support/cli.js';
import { startPostgres, startRedis } from '../support/databases.js';
import { ADMIN_TOKEN, BINARY, cleanEnvironment } from '../support/hub.js';
import { node } from '../builders/objects.js';
import { lacks, program, REPOSITORY } from '../support/programs.js';
import { freePort, Service } from '../support/service.js';

interface ComposeService {
  command: string[];
  environment: Record<string, string>;
  healthcheck: { test: string[] };
}

const config = (env: Record<string, string>) =>
  run(program('docker-compose'), ['--env-file', '/dev/null', 'config', '--format', 'json'], {
    cwd: REPOSITORY,
    env,
  });

describe.skipIf(lacks('docker-compose.yml', 'docker-compose', 'postgres', 'initdb', 'redis-server'))(
  'docker-compose.yml',
  () => {
    test('has no default for the admin token', async () => {
      expect(await config({ POSTGRES_PASSWORD: 'password' })).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('FLEETGAUGE_ADMIN_TOKEN'),
      });
    });

    test('its api and worker commands, run as processes, pass their health checks and serve a snapshot', async () => {
      const { stdout } = await config({ FLEETGAUGE_ADMIN_TOKEN: ADMIN_TOKEN, POSTGRES_PASSWORD: 'password' });
      const { services } = JSON.parse(stdout) as { services: Record<'api' | 'worker', ComposeService> };
      const [postgres, redis] = await Promise.all([startPostgres(), startRedis()]);
      onTestFinished(async () => void (await Promise.all([postgres.close(), redis.close()])));

      const start = async ({ command, environment, healthcheck }: ComposeService) => {
        const port = String(await freePort());
        const local = (word: string) => word.replace('0.0.0.0', '127.0.0.1').replace('8080', port);
        const variables = Object.entries(environment).map(([name, value]): [string, string] => [
          name,
          value.replace(/^postgresql:.*@postgres:.*/, postgres.url).replace(/^redis:\/\/redis:.*/, redis.url),
        ]);
        const service = new Service(
          BINARY,
          command.map(local),
          async () => (await run(process.execPath, healthcheck.test.slice(2).map(local))).code === 0,
          { env: cleanEnvironment(Object.fromEntries(variables)) },
        );
        onTestFinished(async () => void (await service.stop()));
        await service.start();
        return `http://127.0.0.1:${port}`;
      };
      const [hub] = await Promise.all([start(services.api), start(services.worker)]);

      const client = new FleetgaugeClient({ hub, token: ADMIN_TOKEN });
      await client.putCluster('a');
      await client.pushSnapshot('a', { nodes: { items: [node('n1')] }, pods: { items: [] } });
      await expect.poll(async () => (await client.getCluster('a')).resources.cpu?.available).toBe('4000m');
    });
  },
);
