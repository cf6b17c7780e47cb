import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { ClusterList } from '#contracts/cluster.js';
import { fleetgauge, run } from '../support/cli.js';
import { BINARY, cleanEnvironment } from '../support/hub.js';
import { freePort, scratchFolder, Service } from '../support/service.js';

const home = scratchFolder('demo');
const records = join(home.path, 'fleetgauge/hubs');
const env = { XDG_STATE_HOME: home.path, XDG_DATA_HOME: home.path };
let demo: Service;
let port: number;
let tokenFile: string;

beforeAll(async () => {
  port = await freePort();
  const nowhere = `127.0.0.1:${await freePort()}`;
  demo = await new Service(
    BINARY,
    ['hub', '--demo', '--port', String(port)],
    ({ output }) => output.includes('get clusters'),
    {
      env: cleanEnvironment({
        ...env,
        DATABASE_URL: `postgresql://${nowhere}/mine`,
        REDIS_URL: `redis://${nowhere}`,
      }),
    },
  ).start();
  tokenFile = /Token +(.*)/.exec(demo.output)![1]!;
});
afterAll(async () => {
  await demo.stop('SIGTERM');
  home.remove();
});

test("the demo's curl line works as printed, and its output holds no token", async () => {
  const { stdout } = await run('sh', ['-c', /curl .*/.exec(demo.output)![0]]);
  const { items } = JSON.parse(stdout) as ClusterList;
  expect(items.map(({ labels }) => labels['fleetgauge/demo'])).toEqual(Array(8).fill('true'));
  expect(demo.output).not.toContain(readFileSync(tokenFile, 'utf8').trim());
});

test('a client finds the hub unaided, and sees a nearly full cluster and a stale one', async () => {
  const table = async () => (await fleetgauge('get clusters', { env })).stdout;
  await expect.poll(table).toMatch(/eu-west .*\(9\d%\)/);
  await expect.poll(table).toMatch(/ap-south +Ready,PodsNotCollected .*\(stale\)/);
  expect(readdirSync(records).map((name) => statSync(join(records, name)).mode & 0o777)).toEqual([0o600]);
});

test('the local token is used for that hub only', async () => {
  expect((await fleetgauge(`get clusters --hub http://localhost:${port}`, { env })).code).toBe(0);
  for (const hub of [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${port}/other`]) {
    expect((await fleetgauge(`get clusters --hub ${hub}`, { env })).stderr).toContain('no token given');
  }
});

test('the demo leaves nothing behind', async () => {
  expect(await demo.stop('SIGINT')).toBe(0);
  expect(existsSync(dirname(tokenFile))).toBe(false);
  expect(readdirSync(home.path, { recursive: true })).toEqual(['fleetgauge', 'fleetgauge/hubs']);
});
