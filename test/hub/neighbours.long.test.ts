import { connect } from 'node:net';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { antiAffinityWorkload, racks, wideAffinityWorkload, times } from '../bench/neighbours-inputs.js';
import { node, pod, sizedCluster } from '../builders/objects.js';
import { describeHub, NODE_COUNT } from '../support/black-box.js';
import { startServerHub } from '../support/hub.js';
import { lacks } from '../support/programs.js';
import { rawRequest } from '../support/raw-request.js';

const MEBIBYTE = 1024 * 1024;
const countOf = (requests: { status?: number }[], status: number) =>
  requests.filter((each) => each.status === status).length;

const { spec } = pod(undefined, { cpu: '1' });
const longKey = (index: number) => `${'a'.repeat(250)}/key-${index}`;

const start = () =>
  startServerHub(['--stale-after', '1h', '--max-snapshot-rate', '1000', '--max-snapshot-size', '16Mi']);

describeHub('one caller beside others', !lacks('neighbours', 'initdb', 'redis-server') && start, (box) => {
  const tokenFor = async (role: 'reader' | 'agent', cluster?: string) =>
    (await box.admin.createToken({ role, cluster })).token;
  const statusWith = async (token: string, path: string, body?: object) =>
    (await box.send(body ? 'POST' : 'GET', path, body, { authorization: `Bearer ${token}` })).status;

  function halfSent(path: string, token: string, bytes: number) {
    const request = rawRequest(box.hub.url + path, token, 'POST', { 'content-length': bytes + 1 });
    request.outgoing.write(Buffer.alloc(bytes, ' '));
    return request;
  }

  async function expectOthersServed() {
    const name = await box.register();
    const large = { ...sizedCluster(3), padding: ' '.repeat(12 * MEBIBYTE) };
    expect((await box.push(name, large)).properties[NODE_COUNT]?.value).toBe('3');
    expect((await box.admin.fit({ workload: { spec }, clusters: [name] })).clusters[0]?.replicas).toBe(12);
  }

  it.each([
    ['small', 600, 1, 600 - 32],
    ['large', 8, 5 * MEBIBYTE, 8 - 3],
  ])('keeps an agent with stalled %s uploads to its share', async (_size, count, bytes, refused) => {
    const name = await box.register();
    const [token, path] = [await tokenFor('agent', name), `/v1/clusters/${name}/snapshots`];
    const uploads = times(count, () => halfSent(path, token, bytes));
    await expect.poll(() => countOf(uploads, 429)).toBeGreaterThanOrEqual(refused);
    await expectOthersServed();
    for (const { outgoing } of uploads) outgoing.destroy();
    await expect.poll(() => statusWith(token, path, { padding: ' '.repeat(15 * MEBIBYTE) })).toBe(202);
  });

  it('keeps a reader with half-sent bodies to its share', async () => {
    const token = await tokenFor('reader');
    const requests = times(300, () => halfSent('/v1/fit', token, MEBIBYTE - 1));
    await expect.poll(() => countOf(requests, 429)).toBeGreaterThanOrEqual(300 - 16);
    await expectOthersServed();
    for (const { outgoing } of requests) outgoing.destroy();
    await expect.poll(() => statusWith(token, '/v1/fit', { workload: { spec } })).toBe(200);
  });

  it('reads no body for a path without a route', async () => {
    expect((await halfSent('/nothing', 'none', 1000).response).statusCode).toBe(404);
  });

  it('frees the share of pipelined requests whose connection closes', async () => {
    const name = await box.register();
    const [token, path] = [await tokenFor('agent', name), `/v1/clusters/${name}/snapshots`];
    const head = (line: string, key: string) =>
      `${line} HTTP/1.1\r\nHost: hub\r\nAuthorization: Bearer ${key}\r\n`;
    const socket = connect(box.hub.port, '127.0.0.1').resume();
    // The watch never ends, so the answers behind it never get their turn.
    socket.write(`${head('GET /v1/watch', await tokenFor('reader'))}\r\n`);
    socket.write(`${head(`POST ${path}`, token)}Content-Length: 2\r\n\r\n{}`.repeat(32));
    await expect.poll(() => statusWith(token, path, {})).toBe(429);
    await once(socket.destroy(), 'close');
    await expect.poll(() => statusWith(token, path, {})).toBe(202);
  });

  it('keeps a reader to its share of watches', async () => {
    const url = `${box.hub.url}/v1/watch?labelSelector=none`;
    function watch(token: string) {
      const request = rawRequest(url, token, 'GET');
      request.outgoing.end();
      return request;
    }
    const token = await tokenFor('reader');
    const watches = [];
    for (let batch = 0; batch < 11; batch++) {
      watches.push(...times(100, () => watch(token)));
      await Promise.all(watches.map(({ response }) => response));
    }
    expect([countOf(watches, 200), countOf(watches, 429)]).toEqual([1000, 100]);
    expect((await watch(await tokenFor('reader')).response).statusCode).toBe(200);
  });

  it('repeats a large node affinity only so often, says so, and limits unread answers', async () => {
    const labels = { test: 'affinity' };
    for (let index = 0; index < 10; index++) await box.push(await box.register({ labels }), sizedCluster(1));
    const fit = { workload: wideAffinityWorkload, labelSelector: 'test=affinity' };
    const answer = await box.admin.fit(fit);
    const { clusters } = answer;
    expect(clusters.map(({ replicas }) => replicas)).toEqual(times(10, () => 0));
    const given = Math.ceil((8 * MEBIBYTE) / JSON.stringify(clusters[0]!.nodeAffinity).length);
    expect(clusters.map(({ nodeAffinity }) => !!nodeAffinity)).toEqual(times(10, (index) => index < given));
    expect(
      clusters.map(({ notEvaluated }) => notEvaluated.join().includes('nodeAffinity is left out')),
    ).toEqual(times(10, (index) => index >= given));

    const token = await tokenFor('reader');
    const unread = [];
    for (let index = 0; index < 20; index++) {
      const request = rawRequest(`${box.hub.url}/v1/fit`, token);
      request.outgoing.end(JSON.stringify(fit));
      await request.response;
      unread.push(request);
    }
    const fitting = Math.floor((128 * MEBIBYTE) / JSON.stringify(answer).length);
    expect([countOf(unread, 200), countOf(unread, 429)]).toEqual([fitting, 20 - fitting]);
    expect((await box.admin.fit(fit)).clusters).toHaveLength(10);
    expect(JSON.parse(await unread[0]!.text())).toEqual(answer);
    await expect.poll(() => statusWith(token, '/v1/fit', fit)).toBe(200);
  });

  it('cuts a history that is too large, and says how to get the rest', async () => {
    const name = await box.register();
    const resources = Object.fromEntries(times(256, (index) => [longKey(index), times(6, () => '1')]));
    await box.hub.postgres.query(
      `INSERT INTO history_samples SELECT id, date_trunc('minute', now()) - age * interval '1 minute', $2, false, false
       FROM clusters, generate_series(1, 180) AS age WHERE name = $1`,
      [name, JSON.stringify({ resources: { ...resources, [`${'b'.repeat(9000)}`]: times(6, () => '1') } })],
    );
    const first = await box.admin.getHistory(name);
    const since = /since=(\S+)/.exec(first.warnings?.[0] ?? '')?.[1];
    const second = await box.admin.getHistory(name, since);
    expect(second.warnings).toBeUndefined();
    const all = [...first.items, ...second.items].map(({ time }) => time);
    expect([all.length, new Set(all).size]).toEqual([180, 180]);
  });

  it('totals the resources that most clusters have, and says how many it left out', async () => {
    for (let cluster = 0; cluster < 6; cluster++) {
      const resources = Object.fromEntries(times(200, (index) => [`a.example/${cluster}-${index}`, '1']));
      const name = await box.register({ labels: { test: 'totals' } });
      await box.push(name, { nodes: { items: [node('a', resources)] }, pods: { items: [] } });
    }
    const { resources, warnings } = await box.admin.getFleet({ labelSelector: 'test=totals' });
    expect([Object.keys(resources).length, resources.cpu?.allocatable]).toEqual([1024, '24000m']);
    expect(warnings).toEqual([expect.stringContaining(`leave out ${6 * 200 + 3 - 1024}`)]);
  });

  it('counts 3,000 HyperNodes with a pattern each, and answers others meanwhile', async () => {
    const name = await box.register();
    await box.push(name, racks(5000, 3000));
    let isListed = false;
    const listing = box.admin.countNodeGroups(name).finally(() => (isListed = true));
    let probes = 0;
    for (; !isListed; probes++) await box.send('GET', '/livez');
    const { items, warnings } = await listing;
    expect([items.length, warnings, items[0]?.nodeCount, items[1]?.nodeCount]).toEqual([
      3001,
      undefined,
      5000,
      2,
    ]);
    expect(probes).toBeGreaterThan(5);
    const { clusters } = await box.admin.fit({ workload: { spec }, clusters: [name], nodeGroup: 'all' });
    expect(clusters[0]?.replicas).toBe(5000 * 64);
  });

  it('limits what large reserved workloads take together, and lets ordinary ones in', async () => {
    const clusterNames = [];
    for (let index = 0; index < 40; index++) {
      clusterNames.push(await box.register());
      await box.push(clusterNames[index]!, sizedCluster(1));
    }
    const reserveIn = (names: string[], workload: object = antiAffinityWorkload) =>
      box.send('POST', '/v1/placements', {
        policy: { placementType: 'PickFixed', clusterNames: names },
        workload,
        replicas: 1,
        division: 'Duplicated',
        reserve: {},
      });
    expect((await reserveIn(clusterNames)).json).toMatchObject({
      status: 413,
      detail: expect.stringContaining('32 MiB') as string,
    });
    const first = await reserveIn(clusterNames.slice(0, 20));
    expect(first.json.reserved).toBe(true);
    expect((await reserveIn(clusterNames.slice(20))).status).toBe(429);
    expect((await reserveIn(clusterNames, { spec })).json.reserved).toBe(true);

    for (const cluster of clusterNames.slice(0, 20)) await box.admin.deleteCluster(cluster);
    expect((await reserveIn(clusterNames.slice(20))).json.reserved).toBe(true);
  });

  it('gives the same answers from a thread as at once, and ends idle threads', async () => {
    const threads = () => readdirSync(`/proc/${box.hub.service.pid}/task`).length;
    const path = `/v1/clusters/${await box.register()}/snapshots`;
    async function answersTo(padding: number) {
      const bodies = [
        sizedCluster(1),
        { nodes: { items: [node('a', { cpu: '1K' })] } },
        { pods: { changed: [] } },
      ];
      const texts = [...bodies.map((body) => JSON.stringify(body)), '['.repeat(101)];
      const padded = texts.map((text) => text + ' '.repeat(padding));
      const answers = [];
      for (const text of padded) {
        answers.push((await box.send('POST', path, text)).json);
        answers.push((await box.send('POST', path, gzipSync(text), { 'content-encoding': 'gzip' })).json);
      }
      return answers;
    }
    const inline = await answersTo(0);
    expect(inline.map(({ status, accepted }) => status ?? accepted)).toEqual([
      true,
      true,
      ...times(6, () => 400),
    ]);
    expect(await answersTo(10 * MEBIBYTE)).toEqual(inline);
    expect(await answersTo(MEBIBYTE)).toEqual(inline);
    const busy = threads();
    await expect.poll(threads).toBeLessThanOrEqual(busy - 2);
  });
});
