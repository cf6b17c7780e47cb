import { execSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { FleetgaugeClient } from '#client/client.js';
import { type BlackBox, describeHub, NODE_COUNT } from '../support/black-box.js';
import { startEmbeddedHub, startHubProcess, startServerHub } from '../support/hub.js';
import { sizedCluster } from '../builders/objects.js';
import { lacks, program, REPOSITORY } from '../support/programs.js';
import { scratchFolder } from '../support/service.js';

const FLAGS = ['--stale-after', '1h'];

async function populate(box: BlackBox) {
  const name = await box.register({ labels: { env: 'prod' } });
  const cluster = await box.push(name, sizedCluster(3));
  const { token } = await box.admin.createToken({ role: 'admin' });
  const history = await box.admin.getHistory(name);
  const folder = scratchFolder('backup');
  onTestFinished(folder.remove);

  async function expectRestored(args: string[], variables = {}) {
    const { url, service } = await startHubProcess([...FLAGS, ...args], variables);
    onTestFinished(async () => void (await service.stop()));
    const client = new FleetgaugeClient({ hub: url, token });
    expect([await client.getCluster(name), await client.getHistory(name)]).toEqual([cluster, history]);
    await client.pushSnapshot(name, sizedCluster(5));
    await expect.poll(async () => (await client.getCluster(name)).properties[NODE_COUNT]?.value).toBe('5');
    return client;
  }
  return { cluster, folder: folder.path, expectRestored };
}

const canRun = !lacks('backup', 'initdb', 'redis-server', 'pg_dump', 'pg_restore', 'psql');

describeHub('a Postgres backup', canRun && (() => startServerHub(FLAGS)), (box) => {
  it('is made and restored by the documented commands', async () => {
    const section = readFileSync(join(REPOSITORY, 'docs/reliability.md'), 'utf8').split('## Backup')[1]!;
    const [backup, restore] = Array.from(
      section.matchAll(/```sh\n(.*?)```/gs),
      (match) => `set -e\n${match[1]}`,
    );
    const { cluster, folder, expectRestored } = await populate(box);
    const PATH = [dirname(program('pg_dump')), process.env.PATH].join(delimiter);
    const run = (script: string, DATABASE_URL: string) =>
      execSync(script, { cwd: folder, env: { PATH, DATABASE_URL } });

    run(backup!, box.hub.postgres.url);
    await box.hub.postgres.query('CREATE DATABASE restored');
    const DATABASE_URL = box.hub.postgres.url.replace(/postgres$/, 'restored');
    run(restore!, DATABASE_URL);

    const client = await expectRestored([], { DATABASE_URL });
    const watch = client.watch({ since: cluster.revision });
    expect((await watch.next()).value?.type).toBe('LISTED');
    await watch.return();
  });
});

describeHub(
  'an embedded backup',
  () => startEmbeddedHub(FLAGS),
  (box) => {
    it('is a copy of the data folder', async () => {
      const { folder, expectRestored } = await populate(box);
      await box.hub.service.stop('SIGTERM');
      cpSync(box.hub.dataDir, folder, { recursive: true });
      await expectRestored(['--data-dir', folder]);
    });
  },
);
