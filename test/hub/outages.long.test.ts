import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { AVAILABLE_CPU, conditionOf, describeHub, NODE_COUNT } from '../support/black-box.js';
import { startHubProcess, startServerHub } from '../support/hub.js';
import { sizedCluster } from '../builders/objects.js';
import { lacks } from '../support/programs.js';

const start = () => startServerHub(['--stale-after', '10m']);

describeHub('outages', !lacks('outages', 'initdb', 'redis-server') && start, (box) => {
  const counts = (name: string, size: number) =>
    box.waitFor(name, ({ properties }) => properties[NODE_COUNT]?.value === String(size));

  it('writes the summary once for 30 pushes of the same content', async () => {
    const name = await box.register();
    const writes = new Set();
    for (let push = 0; push < 30; push++) {
      const { nodes, pods } = sizedCluster(5);
      nodes.items.push(...nodes.items.splice(0, push % 5));
      await box.push(name, { nodes, pods });
      const sql = 'SELECT s.xmin::text FROM summaries s JOIN clusters c ON c.id = cluster_id WHERE name = $1';
      writes.add((await box.hub.postgres.query(sql, [name]))[0]?.xmin);
    }
    expect([...writes]).toEqual([expect.stringMatching(/^\d+$/)]);
  });

  it('accepts snapshots while Redis is down, and ends with the good figures marked stale', async () => {
    const name = await box.register();
    await box.hub.redis.service.stop();
    await box.admin.pushSnapshot(name, sizedCluster(3));
    await box.admin.pushSnapshot(name, { nodes: { error: { reason: 'Timeout', message: '' } } });
    expect((await box.send('GET', '/readyz')).json).toMatchObject({ checks: { queue: 'failing' } });
    await box.hub.redis.service.start();
    expect((await counts(name, 3)).properties[AVAILABLE_CPU]).toMatchObject({ value: '12000m', stale: true });
  });

  it('starts while Redis is down', async () => {
    const name = await box.register();
    await Promise.all([box.hub.redis.service.stop(), box.hub.service.stop()]);
    await box.hub.service.start();
    await box.admin.pushSnapshot(name, sizedCluster(2));
    await box.hub.redis.service.start();
    expect((await counts(name, 2)).properties[NODE_COUNT]?.stale).toBe(false);
  });

  it("does not let one cluster's failing job hold up another's, and mends it at the next snapshot", async () => {
    const [broken, sound] = [await box.register(), await box.register()];
    const worker = box.hub.workers[0]!.service;
    worker.signal('SIGSTOP');
    await box.admin.pushSnapshot(broken, sizedCluster(1));
    await box.hub.postgres.query(
      "UPDATE inbox_pieces SET payload = 'damaged' WHERE cluster_id = (SELECT id FROM clusters WHERE name = $1)",
      [broken],
    );
    worker.signal('SIGCONT');
    await expect.poll(() => worker.output).toContain('asking for a section again');

    expect((await box.push(sound, sizedCluster(2))).properties[NODE_COUNT]?.value).toBe('2');
    expect((await box.admin.getCluster(broken)).properties).toEqual({});
    await box.admin.pushSnapshot(broken, sizedCluster(4));
    await counts(broken, 4);
  });

  it('refuses writes and serves reads with honest ages while Postgres is down, and blames no cluster after', async () => {
    const name = await box.register({ staleAfter: '5s' });
    const { token } = await box.admin.createToken({ role: 'reader' });
    const before = await box.push(name, sizedCluster(1));
    await box.hub.postgres.crash();

    for (const [method, path, body] of [
      ['POST', `/v1/clusters/${name}/snapshots`, sizedCluster(0)],
      ['PUT', '/v1/clusters/another', {}],
      ['POST', '/v1/tokens', { role: 'reader' }],
    ] as const) {
      const { status, headers } = await box.send(method, path, body);
      expect([path, status, headers.get('retry-after')]).toEqual([path, 503, '2']);
    }
    expect(
      (await box.send('GET', '/v1/clusters', undefined, { authorization: `Bearer ${token}` })).status,
    ).toBe(200);
    const during = await box.waitFor(name, ({ properties }) => properties[NODE_COUNT]?.stale);
    expect(during.properties[NODE_COUNT]).toEqual({ ...before.properties[NODE_COUNT], stale: true });
    expect((await fetch(`${box.hub.workers[0]!.url}/readyz`)).status).toBe(503);

    await box.hub.postgres.service.start();
    await sleep(2500);
    const after = await box.push(name, sizedCluster(2));
    expect(conditionOf(after, 'Ready')).toEqual(conditionOf(before, 'Ready'));
    expect(after.properties[NODE_COUNT]).toMatchObject({ value: '2', stale: false });
  });

  it('runs on Postgres alone, and rides out its restart', async () => {
    await box.hub.workers[0]!.service.stop();
    const alone = await startHubProcess([], { DATABASE_URL: box.hub.postgres.url });
    try {
      const name = await box.register();
      await alone.admin.pushSnapshot(name, sizedCluster(1));
      await counts(name, 1);
      await box.hub.postgres.crash();
      await box.hub.postgres.service.start();
      await expect.poll(() => alone.admin.pushSnapshot(name, sizedCluster(2))).toEqual({ accepted: true });
      await counts(name, 2);
      expect(await alone.service.stop('SIGTERM')).toBe(0);
    } finally {
      await alone.service.stop();
    }
  });
});
