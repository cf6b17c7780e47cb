import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { createParser } from 'eventsource-parser';
import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import type { WatchOptions } from '#client/watch.js';
import type { WatchEvent } from '#contracts/cluster-query.js';
import type { Cluster } from '#contracts/cluster.js';
import { describeHub, NODE_COUNT } from '../support/black-box.js';
import { ADMIN_TOKEN, startServerHub } from '../support/hub.js';
import { sizedCluster } from '../builders/objects.js';
import { lacks } from '../support/programs.js';

async function connect(url: string, headers: Record<string, string> = {}) {
  const request = get(url, { headers: { authorization: `Bearer ${ADMIN_TOKEN}`, ...headers } });
  onTestFinished(() => void request.destroy());
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  return response.on('error', () => {});
}

function read(response: IncomingMessage, onEvent: (event: WatchEvent, id?: string) => void) {
  const parser = createParser({ onEvent: ({ data, id }) => onEvent(JSON.parse(data) as WatchEvent, id) });
  response.setEncoding('utf8').on('data', (text: string) => parser.feed(text));
}

const start = () => startServerHub(['--stale-after', '10m'], { apiCount: 2 });

describeHub('watch', !lacks('watch', 'initdb', 'redis-server') && start, (box) => {
  /** The typed client's view, and the types of the events that built it. */
  function follow(options: WatchOptions) {
    const stop = new AbortController();
    const view = { clusters: new Map<string, Cluster>(), events: [] as string[] };
    const running = (async () => {
      for await (const event of box.admin.watch({ ...options, signal: stop.signal })) {
        view.events.push(event.type);
        if (event.type === 'LISTED') view.clusters = new Map(event.clusters.map((each) => [each.name, each]));
        else if (event.type === 'UPDATED') view.clusters.set(event.name, event.cluster);
        else view.clusters.delete(event.name);
      }
    })();
    onTestFinished(() => (stop.abort(), running));
    return view;
  }

  it('emits changes and departures from the selection, and nothing for heartbeats', async () => {
    const name = await box.register({ labels: { test: 'events' } });
    await box.push(name, sizedCluster(2));
    const view = follow({ labelSelector: 'test=events', propertySelector: `${NODE_COUNT}>=2` });
    await expect.poll(() => view.clusters.has(name)).toBe(true);
    for (const size of [2, 2, 2, 3, 1, 0, 2]) await box.push(name, sizedCluster(size));
    await box.admin.deleteCluster(name);
    await expect.poll(() => view.events).toEqual(['LISTED', 'UPDATED', 'REMOVED', 'UPDATED', 'REMOVED']);
  });

  it('drops a cluster that grows older than maxAge, and takes it back at a heartbeat', async () => {
    const name = await box.register({ labels: { test: 'age' } });
    const view = follow({ labelSelector: 'test=age', maxAge: '3s' });
    for (let round = 0; round < 2; round++) {
      await box.push(name, sizedCluster(1));
      await expect.poll(() => view.clusters.has(name)).toBe(true);
      if (round === 0) await expect.poll(() => view.clusters.has(name)).toBe(false);
    }
  });

  it.each([1, 2, 3])(
    'ends equal to the list through random disconnects across processes (seed %i)',
    async (seed) => {
      const query = `labelSelector=${encodeURIComponent(`seed=${seed}`)}`;
      const view = new Map<string, string>();
      let last = (await box.admin.listClusters()).revision;
      let response: IncomingMessage | undefined;
      async function reconnect(api: number) {
        response?.removeAllListeners('data').destroy();
        response = await connect(`${box.hub.apis[api]!.url}/v1/watch?${query}`, { 'last-event-id': last });
        expect(response.statusCode).toBe(200);
        read(response, (event, id) => {
          last = id!;
          if (event.type === 'UPDATED') view.set(event.name, event.cluster.revision);
          else view.delete(event.name);
        });
      }

      const step = fc.record({ cluster: fc.nat(7), action: fc.nat(4), api: fc.nat(1), size: fc.nat(3) });
      const rounds = fc.sample(fc.array(step, { minLength: 6, maxLength: 6 }), {
        seed,
        numRuns: 20,
        unbiased: true,
      });
      for (const round of rounds) {
        // Concurrent, so that transactions overlap. Some fail, as their cluster is gone.
        const writes = round.map(({ cluster, action, api, size }) => {
          const [{ admin }, name] = [box.hub.apis[api]!, `random-${seed}-${cluster}`];
          if (action === 0) return admin.deleteCluster(name);
          if (action === 1) return admin.pushSnapshot(name, sizedCluster(size));
          return admin.putCluster(name, {
            labels: { seed: action === 2 ? 'none' : String(seed), size: String(size) },
          });
        });
        const settled = Promise.allSettled(writes);
        if (round[0]!.size > 0) await reconnect(round[0]!.api);
        else response?.removeAllListeners('data');
        await settled;
      }
      await reconnect(0);

      const listed = async () => {
        const { items } = await box.admin.listClusters({ labelSelector: `seed=${seed}` });
        return new Map(items.map(({ name, revision }) => [name, revision]));
      };
      expect((await listed()).size).toBeGreaterThan(0);
      const text = (map: Map<string, string>) => [...map].sort().join();
      await expect.poll(async () => text(await listed()) === text(view)).toBe(true);
    },
  );

  it('follows staleness that no worker is there to record, there and back', async () => {
    const name = await box.register({ labels: { test: 'overdue' }, staleAfter: '3s' });
    const { revision } = await box.push(name, sizedCluster(1));
    const worker = box.hub.workers[0]!.service;
    worker.signal('SIGSTOP');
    onTestFinished(() => worker.signal('SIGCONT'));
    const view = follow({ labelSelector: 'test=overdue' });
    const seen = () => [
      view.clusters.get(name)?.properties[NODE_COUNT]?.stale,
      view.clusters.get(name)?.revision,
    ];
    await expect.poll(seen).toEqual([true, revision]);
    await box.admin.pushSnapshot(name, sizedCluster(1));
    worker.signal('SIGCONT');
    await expect.poll(() => seen()[0]).toBe(false);
  });

  it('ends the stream of a token that is revoked on another process', async () => {
    const { id, token } = await box.admin.createToken({ role: 'reader' });
    const response = await connect(`${box.hub.apis[1]!.url}/v1/watch`, { authorization: `Bearer ${token}` });
    expect(response.resume().statusCode).toBe(200);
    await box.admin.revokeToken(id);
    await expect.poll(() => response.closed).toBe(true);
  });

  it('drops a reader that has stopped reading', async () => {
    const labels = Object.fromEntries(
      Array.from({ length: 256 }, (_, index) => [`${'a'.repeat(250)}/key-${index}`, 'v'.repeat(63)]),
    );
    const watchers = async () =>
      /^fleetgauge_watchers (\d+)/m.exec((await box.send('GET', '/metrics')).text)?.[1];
    await expect.poll(watchers).toBe('0');
    await connect(`${box.hub.url}/v1/watch`);
    expect(await watchers()).toBe('1');
    const name = await box.register();
    for (let round = 0; round < 150; round++) {
      await box.admin.putCluster(name, { labels, staleAfter: `${round + 1}h` });
    }
    await expect.poll(watchers).toBe('0');
  });

  it('resumes by itself across a restart, and lists again when it is too far behind', async () => {
    const name = await box.register({ labels: { test: 'resume' } });
    const { revision } = await box.admin.listClusters();
    const view = follow({ labelSelector: 'test=resume' });
    await expect.poll(() => view.clusters.has(name)).toBe(true);
    await box.hub.service.stop('SIGKILL');
    await box.hub.apis[1]!.admin.deleteCluster(name);
    await box.hub.service.start();
    await expect.poll(() => view.events).toEqual(['LISTED', 'REMOVED']);

    // What upkeep does to removals after an hour.
    await box.hub.postgres.query('UPDATE revision_counter SET horizon = revision');
    await box.register();
    expect((await box.send('GET', `/v1/watch?since=${revision}`)).status).toBe(410);
    expect((await box.send('GET', '/v1/watch?since=999999999')).status).toBe(410);
    const late = follow({ labelSelector: 'test=resume', since: revision });
    await expect.poll(() => late.events).toEqual(['LISTED']);
  });
});
