import { spawnSync } from 'node:child_process';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { run } from '../support/cli.js';
import { BINARY, cleanEnvironment } from '../support/hub.js';
import { scratchFiles } from '../support/scratch-files.js';
import { scratchFolder, Service } from '../support/service.js';

/** Runs a command in a network namespace that has only loopback, where binding every address exposes nothing. */
const ISOLATED = ['--map-root-user', '--net', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
const canIsolate = spawnSync('unshare', [...ISOLATED, 'grep', '-q', 'lo', '/proc/net/if_inet6']).status === 0;
if (!canIsolate) process.stderr.write('SKIPPED IP families: needs unshare, ip, user namespaces and IPv6\n');

const folder = scratchFolder('ip-families');
afterAll(folder.remove);
const kubeconfig = scratchFiles()({
  'current-context': 'a',
  contexts: [{ name: 'a', context: { cluster: 'a' } }],
  clusters: [{ name: 'a', cluster: { server: 'http://127.0.0.1:8081' } }],
});

it.skipIf(!canIsolate).each([
  ['hub', `--host=:: --port=8080 --data-dir=${folder.path}`],
  [
    'agent',
    `--probe-host=:: --probe-port=8080 --cluster=a --hub=http://127.0.0.1:8082 --kubeconfig=${kubeconfig}`,
  ],
])("the %s answers probes over IPv6 and IPv4 at the charts' address", async (command, flags) => {
  async function probe({ pid }: Service, host: string) {
    const script = `fetch('http://${host}:8080/livez').then(({ status }) => console.log(status))`;
    const enter = [`--target=${pid}`, '--user', '--net', '--preserve-credentials'];
    return (await run('nsenter', [...enter, process.execPath, '-e', script])).stdout.trim();
  }
  const service = await new Service(
    'unshare',
    [...ISOLATED, process.execPath, BINARY, command, ...flags.split(' ')],
    ({ output }) => output.includes(':8080'),
    { env: cleanEnvironment({ FLEETGAUGE_TOKEN: 'none' }) },
  ).start();
  onTestFinished(async () => void (await service.stop()));
  expect([await probe(service, '[::1]'), await probe(service, '127.0.0.1')]).toEqual(['200', '200']);
});
