import { spawnSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { BINARY, cleanEnvironment, startHubProcess } from '../support/hub.js';
import { scratchFolder } from '../support/service.js';

const folder = scratchFolder('start-up');
// Longer than a socket's path may be.
const dataDir = join(folder.path, 'long-name-'.repeat(12));
let hub: Awaited<ReturnType<typeof startHubProcess>>;

beforeAll(async () => {
  hub = await startHubProcess(['--data-dir', dataDir], { FLEETGAUGE_ADMIN_TOKEN: undefined });
});
afterAll(async () => {
  await hub.service.stop();
  folder.remove();
});

function failedStart(args: string[], variables: Record<string, string> = {}) {
  const { status, stderr } = spawnSync(process.execPath, [BINARY, 'hub', ...args], {
    env: cleanEnvironment(variables),
    encoding: 'utf8',
    timeout: 120_000,
  });
  expect(status).toBeGreaterThan(0);
  expect(stderr.trim().split('\n')).toHaveLength(1);
  return stderr;
}

it.each<[string[], Record<string, string>, string]>([
  [['--port', '99999'], {}, '--port'],
  [['--stale-after', 'soon'], {}, '--stale-after'],
  [[], { FLEETGAUGE_MAX_SNAPSHOT_SIZE: '1GB' }, 'FLEETGAUGE_MAX_SNAPSHOT_SIZE'],
  [['--role', 'api'], {}, 'needs DATABASE_URL'],
  [[], { REDIS_URL: 'redis://127.0.0.1' }, 'needs DATABASE_URL'],
  [[], { DATABASE_URL: 'mysql://127.0.0.1' }, 'DATABASE_URL must be'],
  [[], { DATABASE_URL: 'postgres://127.0.0.1' }, 'FLEETGAUGE_ADMIN_TOKEN is required'],
  [['--tls-cert-file', 'cert.pem'], {}, 'go together'],
])('ends with one line on %j %j', (args, variables, cause) => {
  expect(failedStart(args, variables)).toContain(cause);
});

it('ends with one line when the port is taken', () => {
  expect(failedStart(['--port', String(hub.port), '--data-dir', join(folder.path, 'other')])).toContain(
    'port is in use',
  );
});

it('keeps a second hub out of the data folder, even while the first is frozen', () => {
  hub.service.signal('SIGSTOP');
  const line = failedStart(['--port', '0', '--data-dir', dataDir]);
  hub.service.signal('SIGCONT');
  expect(line).toContain('is in use by another hub');
});

it('makes an admin token that only its owner can read, and keeps it across restarts', async () => {
  const file = join(dataDir, 'admin-token');
  const token = readFileSync(file, 'utf8').trim();
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(hub.service.output).not.toContain(token);
  await hub.service.stop('SIGTERM');
  await hub.service.start();
  expect(
    (await fetch(`${hub.url}/v1/tokens`, { headers: { authorization: `Bearer ${token}` } })).status,
  ).toBe(200);
});
