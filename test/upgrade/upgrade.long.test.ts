// Each format-N folder holds a dump of a database that a release wrote, what that release answered from it, and
// the requests of that release's agent. In the dump, "member" was fed by that agent, and "waiting" has the same
// snapshots in its inbox, not yet summarised. From format 3, "kept" has a partly drained gang, and two
// reservations with one selector, and "objects" has volumes and devices, some of them reserved, and a
// declared pool with a reservation on its new nodes. From format 4 there are a team with a scope, an agent's own
// identity, an audit trail, a choice for Argo CD and a peak in history.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { PGlite } from '@electric-sql/pglite';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { SUMMARY_FORMAT } from '#domain/summary/summary.js';
import { startHubProcess } from '../support/hub.js';
import { scratchFolder } from '../support/service.js';
import { call } from '../support/simulated-agent.js';

interface Recording {
  token: string;
  reads: { path: string; body?: object; token?: string; answer: object }[];
  agentBodies: string[];
}

const FORMATS = readdirSync(import.meta.dirname).filter((name) => name.startsWith('format-'));

describe.each(FORMATS)('stored %s', (format) => {
  const text = (file: string) => gunzipSync(readFileSync(join(import.meta.dirname, format, file))).toString();
  const { token, reads, agentBodies } = JSON.parse(text('recording.json.gz')) as Recording;
  const folder = scratchFolder('upgrade');
  let hub: Awaited<ReturnType<typeof startHubProcess>>;

  beforeAll(async () => {
    const database = await PGlite.create(join(folder.path, 'postgres'));
    await database.exec(text('database.sql.gz'));
    await database.close();
    const forever = ['--stale-after', '3650d', '--history-retention', '3650d'];
    hub = await startHubProcess(['--data-dir', folder.path, ...forever]);
  });
  afterAll(async () => {
    await hub.service.stop();
    folder.remove();
  });

  const resourcesOf = async (name: string) => (await hub.admin.getCluster(name)).resources;

  it('belongs to the major version of Postgres that PGlite still has', () => {
    expect(readFileSync(join(folder.path, 'postgres/PG_VERSION'), 'utf8').trim()).toBe('19');
  });

  async function expectAnswer({ path, body, answer, token: own = token }: Recording['reads'][number]) {
    const { text } = await call(hub.url + path, body, undefined, { authorization: `Bearer ${own}` });
    // A summary that gains a figure is a new revision, and a new sample after those that were kept.
    const now = JSON.parse(text) as { items?: unknown[] };
    if (path.endsWith('/history')) now.items = now.items!.slice(0, (answer as typeof now).items!.length);
    expect(now).toMatchObject(
      JSON.parse(
        JSON.stringify(answer, (key, value: unknown) => (key === 'revision' ? undefined : value)),
      ) as object,
    );
  }

  it.each(reads)('answers $path as it did, to a token from then', expectAnswer);

  it('has its inbox worked off', async () => {
    await expect.poll(() => resourcesOf('waiting')).toMatchObject(await resourcesOf('member'));
  });

  it('gives the same answers once the workers have been over every summary', async () => {
    await hub.service.stop('SIGTERM');
    const database = await PGlite.create(join(folder.path, 'postgres'));
    const { rows } = await database.query('SELECT DISTINCT format FROM observations WHERE inbox_version > 0');
    await database.close();
    expect(rows).toEqual([{ format: SUMMARY_FORMAT }]);
    await hub.service.start();
    for (const read of reads) await expectAnswer(read);
  });

  it("is fed by that release's agent", async () => {
    await hub.admin.rebindCluster('member');
    for (const body of agentBodies) await hub.admin.pushSnapshot('new', Buffer.from(body, 'base64'));
    await expect.poll(() => resourcesOf('new')).toEqual(await resourcesOf('member'));
  });
});
