import { once } from 'node:events';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from 'node:tls';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import type { Cluster } from '#contracts/cluster.js';
import { fleetgauge } from '../support/cli.js';
import { ADMIN_TOKEN, BINARY, cleanEnvironment } from '../support/hub.js';
import { lacks } from '../support/programs.js';
import { freePort, scratchFolder, Service } from '../support/service.js';
import { newCertificate, type PairFiles } from './certificates.js';

describe.skipIf(lacks('TLS', 'openssl'))('a hub that serves TLS', () => {
  const folder = scratchFolder('tls');
  const file = (name: string) => join(folder.path, name);
  const flags = (cert: string, key: string) => ['--tls-cert-file', file(cert), '--tls-key-file', file(key)];
  let ca: PairFiles;
  let port: number;
  let hub: Service;
  const cli = (args: string, caFile: string, host = '127.0.0.1') =>
    fleetgauge(args, {
      env: {
        FLEETGAUGE_HUB: `https://${host}:${port}`,
        FLEETGAUGE_TOKEN: ADMIN_TOKEN,
        FLEETGAUGE_CA_FILE: caFile,
      },
    });
  async function servedName() {
    const socket = connect({ host: '127.0.0.1', port, ca: readFileSync(ca.cert) });
    await once(socket, 'secureConnect');
    const name = socket.getPeerCertificate().subject.CN;
    socket.destroy();
    return name;
  }

  beforeAll(async () => {
    ca = newCertificate(folder.path, 'ca');
    newCertificate(folder.path, 'other-ca');
    newCertificate(folder.path, 'hub', ca);
    writeFileSync(file('empty'), '');
    port = await freePort();
    hub = await new Service(
      process.execPath,
      [BINARY, 'hub', '--demo', '--port', String(port), ...flags('hub.crt', 'hub.key')],
      ({ output }) => output.includes('fleetgauge is running'),
      { env: cleanEnvironment({ FLEETGAUGE_ADMIN_TOKEN: ADMIN_TOKEN }) },
    ).start();
  });
  afterAll(async () => {
    await hub.stop('SIGTERM');
    folder.remove();
  });

  test('answers a client that has its CA', async () => {
    expect(await cli('get clusters', ca.cert)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('demo-'),
    });
  });

  test('a client says what is wrong with its CA file or the address', async () => {
    const untrusted = { code: 3, stderr: expect.stringMatching(/^fleetgauge: .*CA is not trusted.*\n$/) };
    expect(await cli('get clusters', file('other-ca.crt'))).toMatchObject(untrusted);
    expect(await cli('get clusters', '')).toMatchObject(untrusted);
    expect((await cli('get clusters', ca.key)).stderr).toContain('ca.key holds no PEM certificate');
    expect((await cli('get clusters', ca.cert, 'localhost')).stderr).toContain('does not match certificate');
  });

  test.each([
    ['hub.crt', 'ca.key', 'ca.key is not the key of the first certificate'],
    ['hub.crt', 'hub.crt', 'cannot read an unencrypted PEM private key'],
    ['hub.crt', 'absent', 'no such file'],
    ['empty', 'hub.key', 'cannot read a PEM certificate'],
  ])('does not start with the certificate %s and the key %s', async (cert, key, message) => {
    expect(await fleetgauge(['hub', '--port', '0', ...flags(cert, key)])).toEqual({
      code: 1,
      stdout: '',
      stderr: expect.stringMatching(new RegExp(`^fleetgauge: .*${message}.*\n$`)),
    });
  });

  test('keeps its certificate through a half-done renewal, then serves the new one and still feeds itself', async () => {
    const renewed = newCertificate(folder.path, 'renewed', ca);
    copyFileSync(renewed.cert, file('hub.crt'));
    await expect.poll(() => hub.output).toContain('is not the key of');
    expect(await servedName()).toBe('hub');

    copyFileSync(renewed.key, file('hub.key'));
    await expect.poll(servedName).toBe('renewed');
    const renewedAt = Date.now();
    const heartbeat = async () => {
      const { stdout } = await cli('get cluster demo-ml-training -o json', ca.cert);
      return Date.parse((JSON.parse(stdout) as Cluster).lastHeartbeatTime!);
    };
    await expect.poll(heartbeat).toBeGreaterThan(renewedAt);
  });
});
